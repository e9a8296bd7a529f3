//go:build unix

package runtime

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"
)

// The scripts in testdata assert as they load. With GLRS_TEST_NODE=1, those in testdata/node also
// run under Node, which shows that they ask for Node's behaviour.
func TestBuiltinModules(t *testing.T) {
	mux := http.NewServeMux()
	mux.Handle("/moved", http.RedirectHandler("/echo", http.StatusFound))
	mux.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Seen", r.Method+" "+r.Header.Get("X-Token"))
		_, _ = io.Copy(w, r.Body)
	})
	mux.HandleFunc("/endless", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "first")
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	server := httptest.NewServer(mux)
	defer server.Close()
	t.Setenv("TEST_SERVER", server.URL)

	for _, script := range append(must(filepath.Glob("testdata/node/*")), must(filepath.Glob("testdata/glrs/*"))...) {
		t.Run(script, func(t *testing.T) {
			b := newBench(t, time.Minute)
			expect(t, b.runFile(b.NewScope("main"), script), "")
			if len(b.uncaught) > 0 {
				t.Error(<-b.uncaught)
			}
			if os.Getenv("GLRS_TEST_NODE") != "" && filepath.Base(filepath.Dir(script)) == "node" {
				node := exec.Command("node", must(filepath.Abs(script)))
				node.Dir = t.TempDir()
				if out, err := node.CombinedOutput(); err != nil {
					t.Errorf("under Node: %s", out)
				}
			}
		})
	}
}

func TestPrintingGoesToTheConsole(t *testing.T) {
	b := newBench(t, time.Minute)
	b.run("console.warn('a', { b: 1 }); process.stdout.write('c\\n')\nconsole.error(new Error('d'))")
	expect(t, b.next(b.printed), "main warn a { b: 1 }")
	expect(t, b.next(b.printed), "main log c")
	expect(t, b.next(b.printed), "main error Error: d\n    at "+b.dir+"/main.ts:2:15")
}

func TestProcessesEndWithTheirScope(t *testing.T) {
	b := newBench(t, time.Minute)
	s := b.NewScope("main")
	pid := must(strconv.Atoi(b.runIn(s, "export default () => Bun.spawn(['sleep', '600']).pid")))
	s.Close()
	for deadline := time.Now().Add(time.Minute); kill(pid, "0") == nil; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the process is still running")
		}
	}
}

func TestWaitingForAProcessDoesNotTripTheWatchdog(t *testing.T) {
	b := newBench(t, time.Second)
	expect(t, b.run(`import { execSync } from "child_process"; export default () => execSync("sleep 1.2; printf a") + ""`), `"a"`)
}

func TestCredentialsStayWithTheirOrigin(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.Header.Get("Authorization"), r.Header.Get("Referer"), "nothing")
	}))
	defer other.Close()
	first := httptest.NewServer(http.RedirectHandler(other.URL, http.StatusFound))
	defer first.Close()
	expect(t, newBench(t, time.Minute).run(fmt.Sprintf(
		`export default async () => (await fetch(%q, { headers: { authorization: "secret" } })).text()`, first.URL)), `"nothing"`)
}
