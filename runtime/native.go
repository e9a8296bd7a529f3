package runtime

import (
	"github.com/dop251/goja"
)

// natives is the Go half of the built-in modules, as js/native.d.ts declares it.
func (r *Runtime) natives() *goja.Object {
	natives := r.vm.NewObject()
	check(natives.Set("timers", map[string]any{"start": r.startTimer, "stop": r.stopTimer}))
	check(natives.Set("host", map[string]any{
		"print": func(level, text string) {
			if r.options.Console != nil {
				r.options.Console(r.Current(), level, text)
			}
		},
	}))
	return natives
}
