//go:build linux

package main

import "testing"

func TestTables(t *testing.T) {
	agents := []agent{{name: "glrs"}, {name: "a"}, {name: "b"}, {name: "c"}}
	jobs := []job{
		{name: "steps", title: "{n} steps", size: 2000, figures: []figure{wall}},
		{name: "own", title: "Own", figures: []figure{memory, cpu}, only: []string{"glrs"}},
	}
	got := results{
		{"steps", "glrs"}: {{wall: 90}, {wall: 10}, {wall: 20}},
		{"steps", "a"}:    {{wall: 41_000, unfinished: 1}},
		{"steps", "b"}:    {{wall: 40}, {wall: 60}},
		{"own", "glrs"}:   {{memory: 30, cpu: 1.54}},
	}
	for count, want := range map[int]string{
		4: `| Job | glrs | a | b | c | Best peer ÷ glrs |
| --- | --- | --- | --- | --- | --- |
| 2,000 steps: time | 20 ms | over 41,000 ms | 50 ms | failed | 2.50x |
| Own: memory | 30 MiB |  |  |  |  |
| Own: CPU | 1.5 ms |  |  |  |  |
`,
		1: `| Job | glrs |
| --- | --- |
| 2,000 steps | time 20 ms |
| Own | memory 30 MiB; CPU 1.5 ms |
`,
	} {
		if table := got.table(jobs, agents[:count]); table != want {
			t.Errorf("got\n%swant\n%s", table, want)
		}
	}
}

func TestMatrix(t *testing.T) {
	jobs := []job{
		{name: "grep", title: "{n} files", size: 2000, figures: []figure{inTool, memory}, ripgrep: ripgrep()},
		{name: "dump", title: "A dump", figures: []figure{wall, memory}, on: []string{"json"}},
	}
	got := results{
		{"grep/p", "glrs"}:       {{inTool: 20, memory: 30}},
		{"grep/ripgrep", "glrs"}: {{wall: 15}},
		{"dump/json", "glrs"}:    {{wall: 40, memory: 50}},
	}.matrix(jobs, columns([]surface{{name: "p", title: "P"}, {name: "json", title: "J"}}), glrsAgent())
	const want = `| Job | P | J | ripgrep |
| --- | --- | --- | --- |
| 2,000 files: the call | 20 ms; 30 MiB | failed | 15 ms |
| A dump |  | 40 ms; 50 MiB |  |
`
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
