package schema

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func compile(t *testing.T, source string) *Schema {
	t.Helper()
	s, err := Compile([]byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestBranchingReferencesAreCutShort(t *testing.T) {
	for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
		var chain strings.Builder
		for i := range 40 {
			fmt.Fprintf(&chain, `"d%d": {%q: [{"$ref": "#/$defs/d%d"}, {"$ref": "#/$defs/d%[3]d"}]},`, i, keyword, i+1)
		}
		s := compile(t, `{"properties": {"a": {"$ref": "#/$defs/d0"}}, "$defs": {`+chain.String()+`"d40": {"type": "string"}}}`)
		if err := s.Check(map[string]any{"a": 1.0}); !errors.Is(err, errTooIntricate) {
			t.Errorf("%s: %v", keyword, err)
		}
		if err := s.Check(map[string]any{"b": 1.0}); err != nil {
			t.Errorf("%s, the next check: %v", keyword, err)
		}
	}
}

func TestBranchingOverANestedValueIsCutShort(t *testing.T) {
	s := compile(t, `{"oneOf": [{"items": {"$ref": "#"}}, {"items": {"$ref": "#"}}]}`)
	var value any
	for range 40 {
		value = []any{value}
	}
	if err := s.Check(value); !errors.Is(err, errTooIntricate) {
		t.Error(err)
	}
}

func TestALargeValueHasALargeBudget(t *testing.T) {
	s := compile(t, `{"items": {"anyOf": [{"minimum": 5}, {"maximum": 2}]}}`)
	if err := s.Check(slices.Repeat([]any{1.0}, baseSteps)); err != nil {
		t.Error(err)
	}
}
