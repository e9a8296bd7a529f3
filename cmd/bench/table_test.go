//go:build linux

package main

import "testing"

func TestTableComparesMediansWithTheBestPeer(t *testing.T) {
	agents := []agent{{name: "glrs"}, {name: "a"}, {name: "b"}, {name: "c"}}
	jobs := []job{
		{name: "turn", title: "Turn", figures: []figure{wall}},
		{name: "own", title: "Own", figures: []figure{memory}, only: []string{"glrs"}},
	}
	got := table(jobs, agents, map[cell][]float64{
		{"turn", wall, "glrs"}:  {90, 10, 20},
		{"turn", wall, "a"}:     {400},
		{"turn", wall, "b"}:     {40, 60},
		{"own", memory, "glrs"}: {30},
	})
	want := `| Job | glrs | a | b | c | Best peer ÷ glrs |
| --- | --- | --- | --- | --- | --- |
| Turn: time | 20 ms | 400 ms | 50 ms | failed | 2.50x |
| Own: memory | 30 MiB |  |  |  |  |
`
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
