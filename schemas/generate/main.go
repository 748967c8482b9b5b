// Command generate writes each tool's JSON Schemas into the working directory.
package main

import (
	"encoding/json"
	"log"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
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
	files, err := generate(".")
	if err != nil {
		log.Fatal(err)
	}
	for name, content := range files {
		if err := os.WriteFile(name, content, 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

// generate returns each file's content by its name. dir holds the package's source.
func generate(dir string) (map[string][]byte, error) {
	enums, err := readEnums(dir)
	if err != nil {
		return nil, err
	}
	enums["Client"] = clients.IDs(clients.All())
	files := map[string][]byte{"clients.txt": []byte(strings.Join(enums["Client"], "\n") + "\n")}
	for _, contract := range contracts {
		// Results stay open so that a client with a cached schema accepts new fields.
		for suffix, schema := range map[string]*jsonschema.Schema{
			".input.json":  describe(contract.arguments, enums, false),
			".output.json": describe(contract.result, enums, true),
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
func describe(subject reflect.Type, enums map[string][]string, open bool) *jsonschema.Schema {
	reflector := jsonschema.Reflector{DoNotReference: true, Anonymous: true, AllowAdditionalProperties: open}
	reflector.Mapper = func(member reflect.Type) *jsonschema.Schema {
		if enums[member.Name()] == nil {
			return nil
		}
		schema := &jsonschema.Schema{Type: "string"}
		for _, value := range enums[member.Name()] {
			schema.Enum = append(schema.Enum, value)
		}
		return schema
	}
	schema := reflector.ReflectFromType(subject)
	schema.Version = ""
	return schema
}

// typedConstant matches a line of a const block, as gofmt writes it.
var typedConstant = regexp.MustCompile(`(?m)^\t\w+ +(\w+) += "(.+?)"`)

// readEnums returns the values of each string type's constants, in the order of their declaration.
func readEnums(dir string) (map[string][]string, error) {
	enums := map[string][]string{}
	paths, _ := filepath.Glob(filepath.Join(dir, "*.go")) // the pattern is valid
	for _, path := range paths {
		source, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		for _, match := range typedConstant.FindAllStringSubmatch(string(source), -1) {
			enums[match[1]] = append(enums[match[1]], match[2])
		}
	}
	return enums, nil
}
