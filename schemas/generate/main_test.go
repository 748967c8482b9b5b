package main

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"mcp-recover/schemas"
)

func TestCommittedSchemasMatchTheTypes(t *testing.T) {
	files, err := generate("..")
	if err != nil {
		t.Fatal(err)
	}
	committed, _ := filepath.Glob("../*.json")
	committed = append(committed, "../clients.txt")
	if len(committed) != len(files) {
		t.Errorf("%d schemas are committed, want %d", len(committed), len(files))
	}
	for name, want := range files {
		if got, _ := os.ReadFile(filepath.Join("..", name)); !bytes.Equal(got, want) {
			t.Errorf("%s is out of date: run go generate ./schemas", name)
		}
	}
}

func TestSchemasAvoidWhatModelAPIsRefuse(t *testing.T) {
	files, err := generate("..")
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range files {
		for _, refused := range []string{`"$ref"`, `"$defs"`, `"oneOf"`, `"anyOf"`, `"type": [`} {
			if strings.Contains(string(content), refused) {
				t.Errorf("%s contains %s", name, refused)
			}
		}
	}
}

func TestEnumsListAllOfTheirConstants(t *testing.T) {
	enums, err := readEnums("..")
	if err != nil {
		t.Fatal(err)
	}
	for _, enum := range []schemas.Enum{
		schemas.IntentObserve, schemas.EvidenceRepo, schemas.ActionReset, schemas.StreamDone, schemas.FragmentStop, schemas.CauseNone,
	} {
		if want := enums[reflect.TypeOf(enum).Name()]; !slices.Equal(enum.Values(), want) {
			t.Errorf("%T lists %q, want %q", enum, enum.Values(), want)
		}
	}
}
