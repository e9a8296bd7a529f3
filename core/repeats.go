package core

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"glrs/core/model"
)

// maxRepeats is how many steps may hold the same failing call with nothing new
// done in between.
const maxRepeats = 8

// repeats notices a turn that goes round in circles. A turn has no other limit.
type repeats struct {
	succeeded map[[sha256.Size]byte]bool
	failures  map[[sha256.Size]byte]int
}

// check takes in a step, and returns an error when the turn should stop. A
// call that succeeds for the first time is progress, and the count starts anew.
func (r *repeats) check(calls []model.Call, results []Result) error {
	if r.failures == nil {
		r.succeeded, r.failures = map[[sha256.Size]byte]bool{}, map[[sha256.Size]byte]int{}
	}
	counted := map[[sha256.Size]byte]bool{}
	for i, call := range calls {
		key := sha256.Sum256(slices.Concat([]byte(call.Tool), call.Input))
		switch failed := results[i].Failed || results[i].Fruitless; {
		case !failed && !r.succeeded[key]:
			r.succeeded[key] = true
			clear(r.failures)
		case !failed:
			delete(r.failures, key)
		case !counted[key]:
			counted[key] = true
			if r.failures[key]++; r.failures[key] == maxRepeats {
				return fmt.Errorf("stopped: the model repeated the same failing %s call %d times", call.Tool, maxRepeats)
			}
		}
	}
	return nil
}
