package cursor_test

import (
	"testing"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/clients/cursor"
	"mcp-recover/evidence/history"
)

// gigabyte is a database of 2,000 chats in 40 projects, with 120 bubbles of 4 KB each. One more chat has 40,000.
const gigabyte = editorTables + `
PRAGMA journal_mode = OFF;
CREATE TABLE composerHeaders (composerId TEXT PRIMARY KEY, workspaceId TEXT, value TEXT);
CREATE TEMP TABLE n AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 40000) SELECT i FROM n;
CREATE INDEX temp.ordered ON n (i);
CREATE TEMP TABLE chat AS SELECT i AS number, 'chat-' || i AS id, iif(i = 2001, 40000, 120) AS size FROM n WHERE i <= 2001;
INSERT INTO composerHeaders SELECT id, 'w', json_object('composerId', id, 'lastUpdatedAt', number, 'name', printf('%.600c', 'n'),
	'workspaceIdentifier', json_object('uri', json_object('fsPath', '/srv/p/' || (number % 40)))) FROM chat;
INSERT INTO cursorDiskKV SELECT 'composerData:' || id, json_object('composerId', id, 'status', 'completed', 'fullConversationHeadersOnly',
	json((SELECT json_group_array(json_object('bubbleId', 'b' || i)) FROM n WHERE i <= size))) FROM chat;
INSERT INTO cursorDiskKV SELECT 'bubbleId:' || id || ':b' || i, '{"type":2,"createdAt":"2025-03-01T08:00:00Z","toolFormerData":{"name":"run_terminal_command_v2",' ||
	'"status":"completed","params":"{\"command\":\"make\"}","result":"{\"output\":\"' || printf('%.3700c', 'o') || '\"}"}}' FROM chat CROSS JOIN n WHERE i <= size;`

func BenchmarkEditorDatabase(b *testing.B) {
	source := cursor.New(clienttest.Files{globalScript: gigabyte}.Home(b))
	b.Run("find one project", func(b *testing.B) {
		for b.Loop() {
			if listing := source.Find(b.Context(), history.Scope{Roots: []string{"/srv/p/7"}}); len(listing.Sessions) != 50 {
				b.Fatalf("found %d, with the problems %v", len(listing.Sessions), listing.Problems)
			}
		}
	})
	for name, id := range map[string]string{"read 120 bubbles": "chat-2000", "read 40000 bubbles": "chat-2001"} {
		session := clienttest.Only(b, source, id)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if report := source.Read(b.Context(), session, func(*history.Event) {}); len(report.Problems) > 0 {
					b.Fatal(report.Problems)
				}
			}
		})
	}
}
