package schemas_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/invopop/jsonschema"

	"mcp-recover/evidence/clients"
	"mcp-recover/schemas"
)

var update = flag.Bool("update", false, "write the JSON Schemas from the types")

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

// generate returns each file's content by its name.
func generate() (map[string][]byte, error) {
	enums, err := readEnums()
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
func readEnums() (map[string][]string, error) {
	enums := map[string][]string{}
	paths, _ := filepath.Glob("*.go") // the pattern is valid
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

func TestCommittedSchemasMatchTheTypes(t *testing.T) {
	files, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	if *update {
		for name, content := range files {
			if err := os.WriteFile(name, content, 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
	committed, _ := filepath.Glob("*.json")
	committed = append(committed, "clients.txt")
	if len(committed) != len(files) {
		t.Errorf("%d schemas are committed, want %d", len(committed), len(files))
	}
	for name, want := range files {
		if got, _ := os.ReadFile(name); !bytes.Equal(got, want) {
			t.Errorf("%s is out of date: run go generate ./schemas", name)
		}
	}
}

func TestSchemasAvoidWhatModelAPIsRefuse(t *testing.T) {
	files, err := generate()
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
	enums, err := readEnums()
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
