package extapi

import "sync/atomic"

// coalesced returns a function, for any goroutine, that has f called soon: once for a burst.
func (f callback) coalesced() func() {
	var due atomic.Bool
	return func() {
		if !due.Swap(true) {
			f.ext.scope.Post(func() {
				due.Store(false)
				f.tell()
			})
		}
	}
}

// listener returns a function, for any goroutine, that hands text to an optional callback.
func (a arg) listener() func(string) {
	if a.missing() {
		return func(string) {}
	}
	f := a.function()
	return func(text string) { f.ext.scope.Post(func() { f.tell(text) }) }
}

// tell calls the function for its effect, and reports what it throws. It is for the loop only.
func (f callback) tell(args ...any) {
	if _, err := f.now(args...); err != nil {
		f.ext.report(f.member, err)
	}
}
