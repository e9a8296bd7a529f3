// Package schema checks JSON values against JSON Schema, for config files and
// for tools' input, and says in plain words what is wrong and where.
//
//	s, err := schema.Compile(source)
//	err = s.Check(value) // a value from encoding/json; the error lists [Problems]
package schema

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

// A Schema is a compiled JSON Schema.
type Schema struct {
	compiled *jsonschema.Schema
	source   []byte
	budget   *budget
}

// Compile reads a schema that stands alone: it may not refer to files or URLs.
func Compile(source []byte) (*Schema, error) {
	const name = "glrs:///schema"
	compiler, steps := jsonschema.NewCompiler(), &budget{}
	compiler.RegisterExtension("budget", nil, steps)
	compiler.LoadURL = func(url string) (io.ReadCloser, error) {
		return nil, fmt.Errorf("it refers to %s, which is outside it", url)
	}
	if err := compiler.AddResource(name, bytes.NewReader(source)); err != nil {
		return nil, err
	}
	compiled, err := compiler.Compile(name)
	var invalid *jsonschema.SchemaError
	if errors.As(err, &invalid) {
		err = problemsOf(invalid.Err)
	}
	if err != nil {
		return nil, fmt.Errorf("not a usable JSON Schema: %w", err)
	}
	return &Schema{compiled, source, steps}, nil
}

// Check validates a value as encoding/json decodes it. What is wrong with the
// value comes back as [Problems], in the words of the schema's errorMessage if it has one.
func (s *Schema) Check(value any) error {
	if problem := s.miscased("", value); problem != nil {
		return Problems{*problem}
	}
	err := problemsOf(s.budget.check(s.compiled, value))
	var own struct{ ErrorMessage string }
	if problems, ok := errors.AsType[Problems](err); ok && json.Unmarshal(s.source, &own) == nil && own.ErrorMessage != "" {
		return Problems{{problems[0].Pointer, own.ErrorMessage}}
	}
	return err
}

// miscased finds a key that is one of the schema's in another letter case. It
// must not pass as unknown: whoever checks the value would overlook it, and a
// reader that ignores case, as encoding/json does, would obey it.
func (s *Schema) miscased(pointer string, value any) *Problem {
	if s == nil {
		return nil
	}
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			if problem := s.Items().miscased(fmt.Sprint(pointer, "/", i), item); problem != nil {
				return problem
			}
		}
	case map[string]any:
		known := s.Keys()
		for _, key := range slices.Sorted(maps.Keys(value)) {
			meant := slices.IndexFunc(known, func(name string) bool { return strings.EqualFold(name, key) })
			if meant >= 0 && !slices.Contains(known, key) {
				return &Problem{pointer, fmt.Sprintf("%q must be spelt %q", key, known[meant])}
			}
			if problem := s.Of(key).miscased(pointer+"/"+key, value[key]); problem != nil {
				return problem
			}
		}
	}
	return nil
}

// Items returns the schema of an array's elements, or nil if they may be anything.
func (s *Schema) Items() *Schema {
	older, _ := s.resolved().Items.(*jsonschema.Schema)
	if items := cmp.Or(s.resolved().Items2020, older); items != nil {
		return s.part(items)
	}
	return nil
}

// Keys lists the properties that the schema names for an object.
func (s *Schema) Keys() []string { return slices.Sorted(maps.Keys(s.resolved().Properties)) }

// Of returns the schema of an object's property, or nil if it may be anything.
func (s *Schema) Of(key string) *Schema {
	if named := s.resolved().Properties[key]; named != nil {
		return s.part(named)
	}
	if other, ok := s.resolved().AdditionalProperties.(*jsonschema.Schema); ok {
		return s.part(other)
	}
	return nil
}

// Closed reports whether an object may have no properties but its [Schema.Keys].
func (s *Schema) Closed() bool {
	return s.resolved().AdditionalProperties == false && len(s.resolved().PatternProperties) == 0
}

func (s *Schema) part(compiled *jsonschema.Schema) *Schema {
	return &Schema{compiled: compiled, budget: s.budget}
}

func (s *Schema) resolved() *jsonschema.Schema {
	if s.compiled.Ref != nil {
		return s.compiled.Ref
	}
	return s.compiled
}

// A Problem is one thing wrong with a value.
type Problem struct {
	// Pointer is the JSON Pointer of the part at fault.
	Pointer string
	Message string
}

func (p Problem) Error() string {
	if p.Pointer == "" {
		return p.Message
	}
	return strings.NewReplacer("/", ".", "~1", "/", "~0", "~").Replace(p.Pointer[1:]) + ": " + p.Message
}

// Problems are the first few things wrong with a value, in a fixed order.
type Problems []Problem

const maxProblems = 5

func (ps Problems) Error() string {
	messages := make([]string, len(ps))
	for i, p := range ps {
		messages[i] = p.Error()
	}
	return strings.Join(messages, "; ")
}

func problemsOf(err error) error {
	var invalid *jsonschema.ValidationError
	if !errors.As(err, &invalid) {
		return err
	}
	problems := leaves(invalid)
	slices.SortStableFunc(problems, func(a, b Problem) int { return strings.Compare(a.Pointer, b.Pointer) })
	return problems[:min(len(problems), maxProblems)]
}

func leaves(err *jsonschema.ValidationError) (problems Problems) {
	if len(err.Causes) == 0 {
		return Problems{{err.InstanceLocation, err.Message}}
	}
	for _, cause := range err.Causes {
		problems = append(problems, leaves(cause)...)
	}
	return problems
}
