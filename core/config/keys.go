package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"glrs/core/schema"
	"glrs/core/text"
)

// maxMisplaced is how many levels further in a misplaced key is looked for.
const maxMisplaced = 3

// eachObject visits the objects in v that s describes, outer ones first.
func eachObject(v hujson.Value, s *schema.Schema, visit func(*hujson.Object, *schema.Schema)) {
	if s == nil {
		return
	}
	switch v := v.Value.(type) {
	case *hujson.Array:
		for _, element := range v.Elements {
			eachObject(element, s.Items(), visit)
		}
	case *hujson.Object:
		visit(v, s)
		for _, member := range v.Members {
			eachObject(member.Value, s.Of(nameOf(member)), visit)
		}
	}
}

// settleKeys spells the keys under v as s does. It refuses one that stands twice, or that s forbids.
func (l *Layer) settleKeys(v hujson.Value, s *schema.Schema) (err error) {
	eachObject(v, s, func(object *hujson.Object, s *schema.Schema) {
		known, seen := s.Keys(), map[string]bool{}
		for i := 0; i < len(object.Members) && err == nil; i++ {
			member := &object.Members[i]
			name := nameOf(*member)
			if at := slices.IndexFunc(known, func(key string) bool { return strings.EqualFold(key, name) }); at >= 0 {
				name = known[at]
				member.Name.Value = hujson.String(name)
			} else if s.Closed() {
				err = l.unknown(*member, advice(name, known, s))
			}
			if seen[name] {
				err = l.errorAt(member.Name.StartOffset, fmt.Errorf("%q stands twice; keep one", name))
			}
			seen[name] = true
		}
	})
	return err
}

// maxMisspelt is how many unknown keys of a file are named.
const maxMisspelt = 20

// Misspelt warns of the keys that nothing reads. owned maps the top-level keys of extensions
// to their schemas. Where any key may stand, as at the top, it warns only of a likely slip.
func (l *Layer) Misspelt(owned map[string]*schema.Schema) (warnings []error) {
	root := l.tree.Value.(*hujson.Object)
	review := func(object *hujson.Object, s *schema.Schema) {
		known := s.Keys()
		if object == root {
			known = slices.AppendSeq(known, maps.Keys(owned))
		}
		for _, member := range object.Members {
			name := nameOf(member)
			if len(known) == 0 || slices.Contains(known, name) || len(warnings) == maxMisspelt {
				continue
			}
			if hint := advice(name, known, s); hint != "" || object != root && s.Of(name) == nil {
				warnings = append(warnings, l.unknown(member, hint))
			}
		}
	}
	eachObject(l.tree, builtinSchema(), review)
	for _, member := range root.Members {
		eachObject(member.Value, owned[nameOf(member)], review)
	}
	return warnings
}

func (l *Layer) unknown(member hujson.ObjectMember, advice string) error {
	return l.errorAt(member.Name.StartOffset, fmt.Errorf("unknown key %q%s", text.Clip(nameOf(member), 60), advice))
}

// advice says where under s an unknown key belongs, or else which known key is meant, if it can.
func advice(name string, known []string, s *schema.Schema) string {
	for depth := range maxMisplaced {
		if path := homeOf(name, s, depth+1); path != nil {
			return fmt.Sprintf(" (it belongs in %s)", strings.Join(path, "."))
		}
	}
	return text.Suggest(name, known)
}

// homeOf returns the path to the first object, depth levels under s, that has the key name.
func homeOf(name string, s *schema.Schema, depth int) []string {
	switch {
	case s == nil:
	case depth > 0:
		for _, key := range append(s.Keys(), "<name>") {
			if path := homeOf(name, s.Of(key), depth-1); path != nil {
				return append([]string{key}, path...)
			}
		}
	case slices.ContainsFunc(s.Keys(), func(key string) bool { return strings.EqualFold(key, name) }):
		return []string{}
	}
	return nil
}
