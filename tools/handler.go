package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"mcp-recover/evidence/history"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

// effect is the most that a tool does to the user's files.
type effect int

const (
	reads    effect = iota
	replaces        // overwrites or removes files of its own kind
)

// definition is what a client is told about a tool, beside its schemas.
type definition struct {
	name, title, description string
	effect                   effect
	alwaysLoad               bool // asks clients that defer tools to show this one at once
}

// serve turns a Service method into an MCP tool.
func serve[A any, R schemas.Result](s *Service, def definition, run func(context.Context, history.Caller, A) (R, error)) server.ServerTool {
	return server.ServerTool{Tool: def.tool(), Handler: func(ctx context.Context, request mcp.CallToolRequest) (reply *mcp.CallToolResult, _ error) {
		started := time.Now()
		defer reportProgress(ctx, request, progressInterval)()
		defer func() {
			// A panic's value may hold recovered text, so only its type is told.
			if cause := recover(); cause != nil {
				s.Log.Error().Str("tool", def.name).Type("panic", cause).Msg("call failed")
				reply = mcp.NewToolResultError(def.name + " failed on an internal error; other calls are unaffected")
			}
			s.Log.Debug().Str("tool", def.name).Bool("error", reply.IsError).Dur("took", time.Since(started)).Msg("call")
		}()
		args, err := decodeArguments[A](request.Params.RawArguments)
		if err != nil {
			return mcp.NewToolResultError(render.Redact(err.Error())), nil
		}
		result, err := run(ctx, callerOf(ctx, request), args)
		if err != nil {
			return mcp.NewToolResultError(render.Redact(err.Error())), nil
		}
		encoded := render.JSON(result)
		return mcp.NewToolResultStructured(json.RawMessage(encoded), string(encoded)), nil
	}}
}

func (d definition) tool() mcp.Tool {
	tool := mcp.NewToolWithRawSchema(d.name, d.description, schemas.Input(d.name))
	tool.RawOutputSchema = schemas.Output(d.name)
	tool.Annotations = mcp.ToolAnnotation{
		Title:           d.title,
		ReadOnlyHint:    new(d.effect == reads),
		DestructiveHint: new(d.effect == replaces),
		IdempotentHint:  new(true),
		OpenWorldHint:   new(false),
	}
	if d.alwaysLoad {
		tool.Meta = mcp.NewMetaFromMap(map[string]any{"anthropic/alwaysLoad": true})
	}
	return tool
}

// decodeArguments takes null for an absent argument, as models often send it.
func decodeArguments[A any](raw json.RawMessage) (A, error) {
	var args A
	if len(raw) == 0 {
		return args, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&args)
	if wrongType, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		name := wrongType.Field[strings.LastIndex(wrongType.Field, ".")+1:]
		return args, fmt.Errorf("argument %s: want %s, got %s", name, typeInWords(wrongType.Type), wrongType.Value)
	}
	if err != nil {
		return args, fmt.Errorf("%.200s; the arguments are %s", strings.TrimPrefix(err.Error(), "json: "), argumentNames(reflect.TypeFor[A]()))
	}
	return args, nil
}

func typeInWords(wanted reflect.Type) string {
	if enum, ok := reflect.Zero(wanted).Interface().(schemas.Enum); ok {
		return "one of " + strings.Join(enum.Values(), ", ")
	}
	switch wanted.Kind() {
	case reflect.Bool:
		return "true or false"
	case reflect.Int:
		return "a whole number"
	case reflect.Slice:
		return "a list, each item " + typeInWords(wanted.Elem())
	case reflect.Struct:
		return "an object with " + argumentNames(wanted)
	default:
		return "a string"
	}
}

func argumentNames(arguments reflect.Type) string {
	var names []string
	for _, member := range reflect.VisibleFields(arguments) {
		if name, _, _ := strings.Cut(member.Tag.Get("json"), ","); name != "" {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}
