package runtime

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	goruntime "runtime"
	"strings"
	"time"

	"github.com/dop251/goja"
)

func (r *Runtime) hostGroup() group {
	return group{
		"print": func(level, text string) {
			if r.options.Console != nil {
				r.options.Console(r.Current(), level, text)
			}
		},
		"facts": func() map[string]any {
			return map[string]any{
				"platform": strings.Replace(goruntime.GOOS, "windows", "win32", 1),
				"arch":     cmp.Or(map[string]string{"amd64": "x64", "386": "ia32"}[goruntime.GOARCH], goruntime.GOARCH),
				"pid":      os.Getpid(),
				"argv":     os.Args,
				"cpus":     goruntime.NumCPU(),
				"sep":      string(filepath.Separator),
			}
		},
		"cwd":      func() string { return r.options.Dir },
		"environ":  os.Environ,
		"homedir":  os.UserHomeDir,
		"tmpdir":   func() string { return filepath.Clean(os.TempDir()) },
		"hostname": os.Hostname,
		"now":      func() float64 { return time.Since(r.started).Seconds() * 1000 },
		"clean":    filepath.Clean,
		"isAbs":    filepath.IsAbs,
		"relative": filepath.Rel,
		"frames": func(thrown goja.Value) []string {
			frames := []string{}
			for _, frame := range r.thrown(thrown).(*goja.Exception).Stack() { //nolint:errorlint // never wrapped
				if at, ok := r.source(frame); ok {
					frames = append(frames, fmt.Sprintf("%s:%d:%d", at.File, at.Line, at.Column))
				}
			}
			return frames
		},
	}
}
