package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"glrs/core/files"
)

// Edit reads file afresh, lets change set keys, and writes it with its comments
// and layout kept. A file with a fault is left alone. If anything changed,
// saved gets the [Layer.Digest] from before ("" for a new file) and after. All
// of it happens under the lock at lockFile. A new file gets perm.
func Edit(file string, perm fs.FileMode, lockFile string, change func(*Draft), saved func(before, after string) error) error {
	return files.Locked(lockFile, func() error { return editLocked(file, perm, change, saved) })
}

func editLocked(file string, perm fs.FileMode, change func(*Draft), saved func(before, after string) error) error {
	old, err := readLayer(file, Project)
	if err != nil {
		return err
	}
	if old == nil {
		old = &Layer{}
		if _, err := os.Stat(file); !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("cannot read %s: %w", file, err)
		}
	}
	draft := newDraft(old.source)
	unchanged := draft.bytes()
	change(draft)
	edited := &Layer{File: file, source: draft.bytes()}
	if bytes.Equal(edited.source, unchanged) {
		return nil
	}
	if err := edited.parse(); err != nil {
		return err
	}
	if err := edited.Check("", builtinSchema()); err != nil {
		return err
	}
	if old.marked {
		edited.source = append([]byte("\ufeff"), edited.source...)
	}
	if err := files.Write(file, edited.source, perm); err != nil {
		return err
	}
	return saved(old.Digest, edited.Digest)
}

// A Draft is a config file that is being changed.
type Draft struct {
	tree    hujson.Value
	newline string
}

// newDraft takes a source that has been checked.
func newDraft(source []byte) *Draft {
	d := &Draft{newline: "\n"}
	if bytes.Contains(source, []byte("\r\n")) {
		d.newline = "\r\n"
	}
	if len(source) > 0 && !bytes.HasSuffix(source, []byte("\n")) {
		source = slices.Concat(source, []byte(d.newline))
	}
	var err error
	if d.tree, err = hujson.Parse(source); err != nil {
		// It holds only comments, or nothing.
		d.tree = hujson.Value{BeforeExtra: source, Value: &hujson.Object{}, AfterExtra: []byte(d.newline)}
	}
	return d
}

func (d *Draft) bytes() []byte { return d.tree.Pack() }

func (d *Draft) root() *hujson.Object { return d.tree.Value.(*hujson.Object) }

// Set gives a top-level key a text. With "" it removes the key.
func (d *Draft) Set(key, text string) {
	root := d.root()
	if text == "" {
		if at := indexOf(root, key); at >= 0 {
			root.Members = remove(root.Members, at, &root.AfterExtra, memberEnds)
		}
		return
	}
	value := d.member(root, key)
	if old, ok := value.Value.(hujson.Literal); !ok || old.Kind() != '"' || old.String() != text {
		value.Value = hujson.String(text)
	}
}

// Patch lays a JSON object over the config, key by key at every depth. Null removes a key.
func (d *Draft) Patch(changes []byte) {
	tree, _ := hujson.Parse(changes)
	if object, ok := tree.Value.(*hujson.Object); ok {
		d.patch(d.root(), object)
	}
}

func (d *Draft) patch(object, changes *hujson.Object) {
	for _, change := range changes.Members {
		key := nameOf(change)
		if change.Value.Value.Kind() == 'n' {
			if at := indexOf(object, key); at >= 0 {
				object.Members = remove(object.Members, at, &object.AfterExtra, memberEnds)
			}
			continue
		}
		value := d.member(object, key)
		inner, deeper := change.Value.Value.(*hujson.Object)
		if !deeper {
			value.Value = change.Value.Value
			continue
		}
		if _, ok := value.Value.(*hujson.Object); !ok {
			value.Value = &hujson.Object{}
		}
		d.patch(value.Value.(*hujson.Object), inner)
	}
}

// MoveExtension takes the entries that are the same as name out of one list
// under "extensions", and has name in another.
func (d *Draft) MoveExtension(name, from, to string, same func(listed string) bool) {
	isSame := func(item hujson.Value) bool { return same(item.Value.(hujson.Literal).String()) }
	value := d.member(d.root(), "extensions")
	list, short := value.Value.(*hujson.Array)
	if !short || to != "load" {
		lists, ok := value.Value.(*hujson.Object)
		if !ok {
			lists = &hujson.Object{}
			value.Value = lists
		}
		if short {
			d.member(lists, "load").Value = list
		}
		if indexOf(lists, from) >= 0 {
			old := arrayIn(d.member(lists, from))
			for at := slices.IndexFunc(old.Elements, isSame); at >= 0; at = slices.IndexFunc(old.Elements, isSame) {
				old.Elements = remove(old.Elements, at, &old.AfterExtra, elementEnds)
			}
		}
		list = arrayIn(d.member(lists, to))
	}
	if !slices.ContainsFunc(list.Elements, isSame) {
		list.Elements = add(list.Elements, hujson.Value{Value: hujson.String(name)}, &list.AfterExtra, elementEnds)
	}
}

func arrayIn(value *hujson.Value) *hujson.Array {
	if _, ok := value.Value.(*hujson.Array); !ok {
		value.Value = &hujson.Array{}
	}
	return value.Value.(*hujson.Array)
}

func indexOf(object *hujson.Object, key string) int {
	return slices.IndexFunc(object.Members, func(m hujson.ObjectMember) bool { return strings.EqualFold(nameOf(m), key) })
}

// member returns the value of a key in any letter case. One that it has to add has no Value yet.
func (d *Draft) member(object *hujson.Object, key string) *hujson.Value {
	if indexOf(object, key) < 0 {
		added := hujson.ObjectMember{Name: hujson.Value{Value: hujson.String(key)}, Value: hujson.Value{BeforeExtra: []byte(" ")}}
		if object == d.root() && len(object.Members) == 0 {
			added.Name.BeforeExtra = slices.Concat(bytes.TrimRight(object.AfterExtra, blank), []byte(d.newline+"  "))
			object.AfterExtra = []byte(d.newline)
		}
		object.Members = add(object.Members, added, &object.AfterExtra, memberEnds)
	}
	return &object.Members[indexOf(object, key)].Value
}

const blank = " \t\r\n"

// ends gives the space and comments on both sides of an item of an object or
// an array. The last item has a trailing comma if its after is not nil.
type ends[T any] func(*T) (before, after *hujson.Extra)

func memberEnds(m *hujson.ObjectMember) (before, after *hujson.Extra) {
	return &m.Name.BeforeExtra, &m.Value.AfterExtra
}

func elementEnds(v *hujson.Value) (before, after *hujson.Extra) { return &v.BeforeExtra, &v.AfterExtra }

// add appends an item, laid out as the last one is. closing is what stands
// before the bracket; its comments stay with the items that they follow.
func add[T any](items []T, item T, closing *hujson.Extra, of ends[T]) []T {
	if len(items) == 0 {
		return []T{item}
	}
	before, after := of(&item)
	lastBefore, lastAfter := of(&items[len(items)-1])
	if *lastAfter != nil {
		*after = hujson.Extra{}
	}
	_, indent := splitSpace(*lastBefore)
	comments, space := splitSpace(*closing)
	if !bytes.Contains(indent, []byte("\n")) {
		indent = []byte(" ")
		if len(comments) > 0 {
			indent = space
		}
	}
	*before, *closing = slices.Concat(comments, indent), space
	return append(items, item)
}

// remove deletes an item, and keeps the comments around it.
func remove[T any](items []T, at int, closing *hujson.Extra, of ends[T]) []T {
	before, after := of(&items[at])
	next := closing
	if at+1 < len(items) {
		next, _ = of(&items[at+1])
	} else if at > 0 && *after == nil {
		_, lastAfter := of(&items[at-1])
		*before, *lastAfter = slices.Concat(*lastAfter, *before), nil
	}
	comments, space := splitSpace(slices.Concat(*before, *after))
	switch {
	case len(comments) > 0 && !bytes.HasPrefix(*next, []byte("\n")) && !bytes.HasPrefix(*next, []byte("\r\n")):
		*next = slices.Concat(comments, space, bytes.TrimLeft(*next, " "))
	case len(comments) > 0:
		*next = slices.Concat(comments, *next)
	case at == 0 && string(*next) == " ":
		*next = space
	}
	return slices.Delete(items, at, at+1)
}

// splitSpace parts comments from the space after them, of which it keeps the last line break.
func splitSpace(extra []byte) (comments, space []byte) {
	comments = bytes.TrimRight(extra, blank)
	space = extra[len(comments):]
	if at := bytes.LastIndexByte(space, '\n'); at >= 0 {
		space = space[len(bytes.TrimSuffix(space[:at], []byte("\r"))):]
	}
	return comments, space
}
