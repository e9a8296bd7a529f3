package files

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"glrs/core/text"
)

const (
	maxMarkdownBytes    = 1 << 20
	maxFrontmatterLines = 1000
	maxFrontmatterDepth = 32
)

// A Document is a Markdown file.
type Document struct {
	// Data is the frontmatter. Its own keys are in lower case, and every scalar
	// is the string that was written, so that version 1.10 is not the number 1.1.
	Data map[string]any `json:"data"`
	Body string         `json:"body"`
}

// Expect respells the keys that are among known but for hyphens, underscores and
// spaces. It returns a fault for each other key that looks like a slip for an absent one.
func (d Document) Expect(known []string) (slips []error) {
	bare := strings.NewReplacer("-", "", "_", "", " ", "").Replace
	absent := slices.DeleteFunc(slices.Clone(known), func(name string) bool { return d.Data[name] != nil })
	var others []string
	for _, key := range slices.Sorted(maps.Keys(d.Data)) {
		at := slices.IndexFunc(absent, func(name string) bool { return bare(name) == bare(key) })
		if at >= 0 {
			d.Data[absent[at]] = d.Data[key]
			absent = slices.Delete(absent, at, at+1)
		} else if !slices.Contains(known, key) {
			others = append(others, key)
		}
	}
	for _, key := range others {
		if near := text.Suggest(key, absent); near != "" {
			slips = append(slips, fmt.Errorf("unknown key %q%s", key, near))
		}
	}
	return slips
}

// Markdown reads a file that may open with YAML between two lines of dashes.
// It refuses a link to any other kind of file, by which a cloned repository
// could have a key sent to the model.
func (r Root) Markdown(ctx context.Context, path string) (Document, error) {
	doc, err := readMarkdown(ctx, r.Abs(path))
	if err != nil {
		return Document{}, fmt.Errorf("cannot read %s: %w", path, cause(err))
	}
	return doc, nil
}

func readMarkdown(ctx context.Context, path string) (Document, error) {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return Document{}, err
	}
	if !strings.EqualFold(filepath.Ext(target), ".md") {
		return Document{}, fmt.Errorf("it leads to %s, which is not Markdown", target)
	}
	excerpt, err := read(ctx, target, Range{MaxBytes: maxMarkdownBytes})
	if err != nil {
		return Document{}, err
	}
	if excerpt.More || len(excerpt.Cuts) > 0 {
		return Document{}, errors.New("it is over 1 MiB")
	}
	return parseMarkdown(strings.Split(strings.Join(excerpt.Lines, "\r"), "\r")) // A lone CR ends a line too.
}

func parseMarkdown(lines []string) (Document, error) {
	isFence := func(line string) bool { return strings.TrimRight(line, " \t") == "---" }
	open := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" })
	doc := Document{Data: map[string]any{}}
	if open >= 0 && isFence(lines[open]) {
		end := open + 1 + slices.IndexFunc(lines[open+1:], isFence)
		if end == open {
			return doc, errors.New("the frontmatter has no closing --- line")
		}
		if end-open > maxFrontmatterLines {
			return doc, fmt.Errorf("the frontmatter is over %d lines", maxFrontmatterLines)
		}
		for from, to := open+1, 0; from < end; from = to {
			for to = from + 1; to < end && !startsField(lines[to]); to++ {
			}
			if err := readField(lines[from:to], doc.Data); err != nil {
				return doc, fmt.Errorf("line %d: %w", from+1, err)
			}
		}
		lines = lines[end+1:]
	}
	doc.Body = strings.TrimSpace(strings.Join(lines, "\n"))
	return doc, nil
}

func startsField(line string) bool {
	return strings.Contains(line, ":") && !strings.ContainsAny(line[:1], " \t-#")
}

// readField adds one top-level field to data. People write prose there without
// quotes, as in `description: Use when: fixing #12`, which YAML refuses or cuts
// short. Such a value is taken as it stands.
func readField(lines []string, data map[string]any) error {
	for i, line := range lines {
		rest := strings.TrimLeft(line, "\t")
		lines[i] = strings.Repeat("  ", len(line)-len(rest)) + rest
	}
	source := strings.Join(lines, "\n")
	var parsed yaml.Node
	err := yaml.Unmarshal([]byte(source), &parsed)
	if err == nil && len(parsed.Content) == 0 {
		return nil
	}
	var fields []*yaml.Node
	if err == nil && parsed.Content[0].Kind == yaml.MappingNode && !cutShort(parsed.Content[0]) {
		fields = parsed.Content[0].Content
	} else if key, rest, _ := strings.Cut(source, ":"); startsField(lines[0]) {
		fields = []*yaml.Node{{Value: key}, {Value: strings.Join(strings.Fields(rest), " ")}}
	} else {
		return errors.New("the frontmatter needs `key: value` here")
	}
	for i := 0; i < len(fields); i += 2 {
		key := strings.ToLower(strings.TrimSpace(fields[i].Value))
		if _, twice := data[key]; twice {
			return fmt.Errorf("%s is given twice", key)
		}
		if depthOf(fields[i+1]) > maxFrontmatterDepth {
			return fmt.Errorf("%s is nested more than %d deep", key, maxFrontmatterDepth)
		}
		data[key] = plainValue(fields[i+1])
	}
	return nil
}

func depthOf(n *yaml.Node) (depth int) {
	for _, inner := range n.Content {
		depth = max(depth, 1+depthOf(inner))
	}
	return depth
}

// cutShort reports whether YAML took the end of a sentence, from a word such as #12 on, for a comment.
func cutShort(field *yaml.Node) bool {
	if len(field.Content) != 2 {
		return false
	}
	value := field.Content[1]
	return value.Style == 0 && strings.Contains(value.Value, " ") &&
		value.LineComment != "" && !strings.HasPrefix(value.LineComment, "# ")
}

// plainValue expands no alias, so what it returns is never larger than the text.
func plainValue(n *yaml.Node) any {
	switch n.Kind {
	case yaml.SequenceNode:
		list := []any{}
		for _, item := range n.Content {
			list = append(list, plainValue(item))
		}
		return list
	case yaml.MappingNode:
		fields := map[string]any{}
		for i := 0; i < len(n.Content); i += 2 {
			fields[n.Content[i].Value] = plainValue(n.Content[i+1])
		}
		return fields
	case yaml.AliasNode:
		return "*" + n.Value
	default:
		return strings.TrimSpace(n.Value)
	}
}
