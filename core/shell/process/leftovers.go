package process

import (
	"sync"
	"time"
)

const (
	// review is how often sessions that have emptied are forgotten, well before
	// the system could give their ids to others.
	review = time.Second
	// endGrace is how long leftovers have to end once they are asked to.
	endGrace = 500 * time.Millisecond
)

// Leftovers keeps track of what shells that have exited left running. The zero
// value is ready, and it is safe from any goroutine.
type Leftovers struct {
	mu       sync.Mutex
	sessions []int
}

// Add takes charge of whatever a shell has left.
func (l *Leftovers) Add(shell int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.sessions = append(l.sessions, shell); len(l.sessions) == 1 {
		time.AfterFunc(review, l.forget)
	}
}

func (l *Leftovers) forget() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.remain() {
		time.AfterFunc(review, l.forget)
	}
}

func (l *Leftovers) remain() bool {
	if len(l.sessions) > 0 {
		l.sessions = inhabited(l.sessions)
	}
	return len(l.sessions) > 0
}

// End asks all of it to end, and kills what does not.
func (l *Leftovers) End() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.remain() {
		return
	}
	for _, session := range l.sessions {
		Terminate(session)
	}
	for deadline := time.Now().Add(endGrace); l.remain() && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	for _, session := range l.sessions {
		Kill(session)
	}
	l.sessions = nil
}
