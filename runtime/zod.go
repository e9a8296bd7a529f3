package runtime

import (
	_ "embed"

	"github.com/dop251/goja"
)

//go:embed zod/zod.txt
var zodSource string

// Zod gives zod's `z`, which is loaded on first touch. Loop only.
func (r *Runtime) Zod() goja.Value { return r.builtin("zod").Get("z") }

func (r *Runtime) loadZod() *goja.Object {
	return must(r.vm.RunScript("zod", "(()=>{"+zodSource+";return zod})()")).(*goja.Object)
}
