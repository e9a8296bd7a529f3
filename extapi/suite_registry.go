package extapi

import (
	"fmt"
	"slices"
	"sync"
)

// A registry holds one kind of thing that extensions register, by the
// extensions' order and then by age. It is safe from any goroutine.
type registry[T any] struct {
	mu    sync.Mutex
	items []*registered[T] // replaced, never changed
}

type registered[T any] struct {
	ext   *extension
	value T
}

// add registers value until remove is called or the extension is unloaded.
func (r *registry[T]) add(e *extension, value T) (remove func()) {
	item := &registered[T]{e, value}
	remove = func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.items = slices.DeleteFunc(slices.Clone(r.items), func(other *registered[T]) bool { return other == item })
	}
	defer e.onClose(remove)
	r.mu.Lock()
	defer r.mu.Unlock()
	at := len(r.items)
	for at > 0 && r.items[at-1].ext.Rank > e.Rank {
		at--
	}
	r.items = slices.Insert(slices.Clip(r.items), at, item)
	return remove
}

func (r *registry[T]) all() []*registered[T] {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.items
}

func (r *registry[T]) count(e *extension) (n int) {
	for _, item := range r.all() {
		if item.ext == e {
			n++
		}
	}
	return n
}

// identities returns a comparable value for each registration.
func (r *registry[T]) identities() (items []any) {
	for _, item := range r.all() {
		items = append(items, item)
	}
	return items
}

// names is a registry in which the first to hold a name wins it.
type names[T interface{ key() string }] struct{ registry[T] }

// claim is add, and tells the user when a name is already taken. Replacing
// something first-party is a choice and not a clash, so that passes in silence.
func (n *names[T]) claim(c call, value T) (remove func()) {
	holder := n.find(value.key())
	remove = n.add(c.extension, value)
	if holder != nil && !holder.ext.leaving.Load() {
		winner, loser := holder.ext, c.extension
		if loser.Rank < winner.Rank {
			winner, loser = loser, winner
		}
		if !loser.FirstParty() {
			loser.report(c.member, fmt.Errorf("%q is shadowed: %s has that name", value.key(), winner.Name))
		}
	}
	return remove
}

// find returns the winner of a name, or nil.
func (n *names[T]) find(key string) *registered[T] {
	for _, item := range n.all() {
		if item.value.key() == key {
			return item
		}
	}
	return nil
}

// winners returns the winner of each name.
func (n *names[T]) winners() (values []T) {
	taken := map[string]bool{}
	for _, item := range n.all() {
		if key := item.value.key(); !taken[key] {
			taken[key] = true
			values = append(values, item.value)
		}
	}
	return values
}

// held are the names that an extension has registered.
type held struct{ won, lost []string }

func (n *names[T]) heldBy(e *extension, prefix string) (h held) {
	for _, item := range n.all() {
		if item.ext != e {
			continue
		}
		if key := item.value.key(); n.find(key) == item {
			h.won = append(h.won, prefix+key)
		} else {
			h.lost = append(h.lost, prefix+key)
		}
	}
	return h
}
