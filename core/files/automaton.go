package files

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// maxStates bounds an automaton's memory, at about 1 KiB a state.
const maxStates = 2048

// An automaton tells whether a line matches a regular expression, at one table
// lookup for each character. Package regexp follows every thread of the
// program at every character, which is many times slower over a whole project.
// This one works out each step the first time that it is needed and keeps it.
type automaton struct {
	program *syntax.Prog
	states  map[string]*state
	start   *state
	// matched is where every step leads that completes a match.
	matched *state
}

// A state is the set of instructions that wait for the next character.
type state struct {
	waiting []uint32
	// previous stands for the last character, as far as ^ and \b can tell.
	previous rune
	ascii    [utf8.RuneSelf]*state
	other    map[rune]*state
}

// edge stands for the character before a line and the one after it.
const edge rune = -1

func newAutomaton(program *syntax.Prog) *automaton {
	a := &automaton{program: program, matched: new(state)}
	a.forget()
	return a
}

func (a *automaton) forget() {
	a.states = map[string]*state{}
	a.start = &state{previous: edge}
}

// match returns the offset at which the first match in line ends, or -1.
func (a *automaton) match(line []byte) int {
	s, matched := a.start, a.matched
	for i := 0; i < len(line); {
		var next *state
		width := 1
		if c := line[i]; c < utf8.RuneSelf {
			if next = s.ascii[c]; next == nil {
				next = a.step(s, rune(c))
				s.ascii[c] = next
			}
		} else {
			var r rune
			r, width = utf8.DecodeRune(line[i:])
			next = a.stepOther(s, r)
		}
		if next == matched {
			return i
		}
		s, i = next, i+width
	}
	// No line holds a newline, so its slot serves for the end.
	if s.ascii['\n'] == nil {
		s.ascii['\n'] = a.step(s, edge)
	}
	if s.ascii['\n'] == matched {
		return len(line)
	}
	return -1
}

func (a *automaton) stepOther(s *state, r rune) *state {
	next := s.other[r]
	if next == nil {
		if s.other == nil || len(s.other) > maxStates {
			s.other = map[rune]*state{}
		}
		next = a.step(s, r)
		s.other[r] = next
	}
	return next
}

// step returns the state that r leads to from s. A match may begin anywhere,
// so the program's first instruction always takes part.
func (a *automaton) step(s *state, r rune) *state {
	var waiting []uint32
	visited := make([]bool, len(a.program.Inst))
	for stack := append(slices.Clone(s.waiting), uint32(a.program.Start)); len(stack) > 0; {
		pc := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; visited[pc] {
			continue
		}
		visited[pc] = true
		switch inst := &a.program.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			return a.matched
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			stack = append(stack, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			stack = append(stack, inst.Out)
		case syntax.InstEmptyWidth:
			if inst.MatchEmptyWidth(s.previous, r) {
				stack = append(stack, inst.Out)
			}
		default:
			if inst.MatchRune(r) {
				waiting = append(waiting, inst.Out)
			}
		}
	}
	slices.Sort(waiting)
	waiting = slices.Compact(waiting)
	previous := ' '
	if syntax.IsWordChar(r) {
		previous = 'a'
	}
	key := fmt.Sprint(previous, waiting)
	if a.states[key] == nil {
		if len(a.states) >= maxStates {
			a.forget()
		}
		a.states[key] = &state{waiting: waiting, previous: previous}
	}
	return a.states[key]
}
