package history

import "testing"

func TestADiffsHeaderIsToldFromLinesThatLookLikeOne(t *testing.T) {
	const hunks = "@@ -1,2 +1,2 @@\n--- old note\n+++ count;\n keep\n@@ -9 +9 @@\n-a\n+b\n"
	for _, header := range []string{"", "--- a/rows.sql\n+++ b/rows.sql\n", "Index: rows.sql\n====\n--- rows.sql\n+++ rows.sql\n"} {
		if edit := EditFromDiff("rows.sql", header+hunks); edit.Old != "-- old note\na\n" || edit.New != "++ count;\nb\n" {
			t.Errorf("after %q: Old = %q, New = %q", header, edit.Old, edit.New)
		}
	}
}
