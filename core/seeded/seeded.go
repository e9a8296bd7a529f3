// Package seeded, imported by a package's tests, has its property tests draw
// the same cases on every run. RAPID_SEED=0 draws new ones.
package seeded

import (
	"cmp"
	"flag"
	"os"

	_ "pgregory.net/rapid" // declares the flag
)

func init() {
	_ = flag.Set("rapid.seed", cmp.Or(os.Getenv("RAPID_SEED"), "1"))
}
