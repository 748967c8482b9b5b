// Command generate writes each tool's JSON Schemas into the working directory.
package main

import (
	"encoding/json"
	"log"
	"os"
	"reflect"
	"strings"

	"github.com/invopop/jsonschema"

	"mcp-recover/evidence/clients"
	"mcp-recover/schemas"
)

var contracts = []struct {
	tool              string
	arguments, result reflect.Type
}{
	{"recover_session", reflect.TypeFor[schemas.RecoverArgs](), reflect.TypeFor[schemas.Recovery]()},
	{"restore_edits", reflect.TypeFor[schemas.RestoreArgs](), reflect.TypeFor[schemas.Restoration]()},
	{"resume_context", reflect.TypeFor[schemas.ResumeArgs](), reflect.TypeFor[schemas.Resume]()},
	{"load_stream", reflect.TypeFor[schemas.LoadStreamArgs](), reflect.TypeFor[schemas.LoadedStream]()},
	{"save_stream", reflect.TypeFor[schemas.SaveStreamArgs](), reflect.TypeFor[schemas.SavedStream]()},
	{"compact_stats", reflect.TypeFor[schemas.CompactArgs](), reflect.TypeFor[schemas.CompactStats]()},
	{"progress_check", reflect.TypeFor[schemas.ProgressArgs](), reflect.TypeFor[schemas.Progress]()},
	{"read_evidence", reflect.TypeFor[schemas.ReadEvidenceArgs](), reflect.TypeFor[schemas.Fragments]()},
	{"list_sessions", reflect.TypeFor[schemas.ListSessionsArgs](), reflect.TypeFor[schemas.Sessions]()},
	{"save_recovery_note", reflect.TypeFor[schemas.SaveNoteArgs](), reflect.TypeFor[schemas.SavedNote]()},
}

func main() {
	files, err := generate()
	if err != nil {
		log.Fatal(err)
	}
	for name, content := range files {
		if err := os.WriteFile(name, content, 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

func generate() (map[string][]byte, error) {
	files := map[string][]byte{"clients.txt": []byte(strings.Join(clientIDs(), "\n") + "\n")}
	for _, contract := range contracts {
		// Results stay open so that a client with a cached schema accepts new fields.
		for suffix, schema := range map[string]*jsonschema.Schema{
			".input.json":  describe(contract.arguments, false),
			".output.json": describe(contract.result, true),
		} {
			content, err := json.MarshalIndent(schema, "", "  ")
			if err != nil {
				return nil, err
			}
			files[contract.tool+suffix] = append(content, '\n')
		}
	}
	return files, nil
}

// describe inlines every definition, because some model APIs refuse $ref.
func describe(subject reflect.Type, open bool) *jsonschema.Schema {
	reflector := jsonschema.Reflector{DoNotReference: true, Anonymous: true, AllowAdditionalProperties: open, Mapper: describeEnum}
	schema := reflector.ReflectFromType(subject)
	schema.Version = ""
	return schema
}

func describeEnum(subject reflect.Type) *jsonschema.Schema {
	enum, ok := reflect.Zero(subject).Interface().(schemas.Enum)
	if !ok || subject.Kind() != reflect.String {
		return nil
	}
	values := enum.Values()
	if subject == reflect.TypeFor[schemas.Client]() {
		values = clientIDs() // the embedded list is the one from before this run
	}
	schema := &jsonschema.Schema{Type: "string"}
	for _, value := range values {
		schema.Enum = append(schema.Enum, value)
	}
	return schema
}

func clientIDs() []string {
	var ids []string
	for _, row := range clients.All() {
		ids = append(ids, string(row.ID))
	}
	return ids
}
