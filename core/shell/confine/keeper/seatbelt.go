package keeper

import (
	"cmp"
	_ "embed" // The profile.
	"fmt"
	"slices"
)

//go:embed seatbelt.sb
var profile string

// seatbelt returns the arguments with which sandbox-exec enforces a plan. The
// paths are passed as parameters, so that no name is ever read as a rule.
func seatbelt(plan *Plan, temp string) []string {
	type rule struct{ path, text string }
	var rules []rule
	add := func(paths []string, text string) {
		for _, path := range paths {
			rules = append(rules, rule{path, text})
		}
	}
	add(plan.Write, "allow file-write* (subpath")
	add(slices.Concat(plan.Write, plan.pins()), "deny file-write-unlink (literal")
	add(slices.Concat(plan.ReadOnly, plan.Protect), "deny file-write* (subpath")
	add(plan.Hide, "deny file-read* file-write* (subpath")
	slices.SortStableFunc(rules, func(a, b rule) int { return cmp.Compare(a.path, b.path) })

	args, text := []string{"-D", "TEMP=" + temp}, []byte(profile)
	for i, r := range rules {
		args = append(args, "-D", fmt.Sprintf("P%d=%s", i, r.path))
		text = fmt.Appendf(text, "(%s (param \"P%d\")))\n", r.text, i)
	}
	return append(args, "-p", string(text), "--")
}
