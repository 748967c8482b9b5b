package redact

import (
	"encoding/base64"
	"math/rand/v2"
	"testing"
)

func TestLongCamelCasePathsAreNoKeyLines(t *testing.T) {
	for _, path := range []string{
		"/Users/Dev/Projects/ShopApp/Sources/CheckoutFlow/ViewControllers/CartViewController.swift",
		"/tmp/build3586568432/WaitsWhileTheClientIsStillOpen/home/textkit",
		"src/Web/Areas/Identity/Pages/Account/Manage/EnableTwoFactorAuth.cshtml",
	} {
		if got := Text(path); got != path {
			t.Errorf("%s became %s", path, got)
		}
	}
}

func TestRandomKeyLinesAreRedacted(t *testing.T) {
	random, key := rand.NewChaCha8([32]byte{1}), make([]byte, 48)
	for range 2000 {
		_, _ = random.Read(key)
		if line := base64.StdEncoding.EncodeToString(key); Text(line) == line {
			t.Errorf("%s was kept", line)
		}
	}
}
