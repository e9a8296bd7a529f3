package schema

import (
	"errors"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

// The steps that one check may take. A step applies one part of a schema to one part of a value.
const (
	baseSteps     = 10_000
	stepsPerValue = 100
)

var errTooIntricate = errors.New("its schema has too many alternatives to check it against")

// A budget ends a check whose work grows faster than its value, as when each of a chain
// of references branches in two. The validator calls it for every step, as a custom keyword.
type budget struct {
	mu   sync.Mutex
	left int
}

func (b *budget) Compile(jsonschema.CompilerContext, map[string]any) (jsonschema.ExtSchema, error) {
	return b, nil
}

func (b *budget) Validate(jsonschema.ValidationContext, any) error {
	if b.left--; b.left < 0 {
		panic(errTooIntricate) // after an error, the validator would try the next alternative
	}
	return nil
}

func (b *budget) check(compiled *jsonschema.Schema, value any) (err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.left = baseSteps + stepsPerValue*count(value)
	defer func() {
		if b.left < 0 {
			err, _ = recover().(error)
		}
	}()
	return compiled.Validate(value)
}

func count(value any) int {
	n := 1
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			n += count(item)
		}
	case map[string]any:
		for _, item := range value {
			n += count(item)
		}
	}
	return n
}
