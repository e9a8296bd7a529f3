// Package script reads bash text and runs none of it.
//
// [Parse] lists every simple command that the text holds, wherever it stands:
// in a pipeline, a loop, a function or a substitution. Each comes with its
// words as the program would get them, its redirects, and the folders that it
// may run in. What only running would tell is marked [Word.Unknown].
//
// It knows the shell's grammar and cd, and nothing of other programs.
package script

import (
	"errors"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// The limits of one script.
const (
	maxBytes = 256 << 10
	maxWords = 5000
	// maxExpanded bounds the text of all words, which braces and nesting repeat.
	maxExpanded = 8 * maxBytes
)

// ErrTooLarge is the error for a script past the limits.
var ErrTooLarge = errors.New("the script has more than 256 KiB or 5,000 words")

// A Script is what some bash text would do.
type Script struct {
	Commands []Command `json:"commands"`
	// Problem says why Commands may be incomplete, such as a syntax error.
	Problem string `json:"problem,omitempty"`
}

// A Command is one simple command. A construct that can set variables or run
// code by itself, such as arithmetic, is a Command of one unknown word.
type Command struct {
	// Assigns are the NAME=value words before it, as written.
	Assigns   []string   `json:"assigns,omitempty"`
	Words     []Word     `json:"words"`
	Redirects []Redirect `json:"redirects,omitempty"`
	// Dirs are the folders that it may run in. There are none if that is unknown.
	Dirs []string `json:"dirs"`
	// Pipeline is shared by the commands whose output can reach one another.
	Pipeline int `json:"pipeline"`
	// Function names the function whose body it is in.
	Function string `json:"function,omitempty"`
	// Concurrent is set in a pipe and before "&".
	Concurrent bool `json:"concurrent,omitempty"`
}

// A Redirect joins a command to a file or a text. One that only copies or
// closes a descriptor, such as 2>&1, is left out.
type Redirect struct {
	// Kind is "read" or "write" for a file, and "text" for a here-document.
	Kind string `json:"kind"`
	Word Word   `json:"word"`
}

// Parse reads text as a bash that starts in dir, with HOME set to home. It
// looks at the disk to follow cd and to match wildcards.
func Parse(text, dir, home string) (Script, error) {
	if len(text) > maxBytes {
		return Script{}, ErrTooLarge
	}
	r := reader{text: text, home: home, listings: maxListed}
	r.Commands = []Command{}
	// All is parsed first: in "a <<E; b", the parser gives out a before it has read the document.
	var stmts []*syntax.Stmt
	for stmt, err := range syntax.NewParser().StmtsSeq(strings.NewReader(text)) {
		if err != nil {
			r.Problem = err.Error()
			break
		}
		stmts = append(stmts, stmt)
	}
	r.statements(stmts, scope{dirs: folders{dir}})
	if r.full() {
		return Script{}, ErrTooLarge
	}
	r.checkText()
	return r.Script, nil
}

// A reader gathers the commands of one script.
type reader struct {
	Script
	text, home      string
	pipelines       int
	words, expanded int
	delimiters      []string
	// listings is how many more folder entries wildcards may look at.
	listings int
}

func (r *reader) full() bool { return r.words > maxWords || r.expanded > maxExpanded }

// A scope is what surrounds a statement.
type scope struct {
	dirs       folders
	pipeline   int
	function   string
	concurrent bool
}

func (s scope) in(dirs folders) scope {
	s.dirs = dirs
	return s
}

func (r *reader) source(node syntax.Node) string {
	end := min(int(node.End().Offset()), len(r.text))
	return r.text[min(int(node.Pos().Offset()), end):end]
}

func (r *reader) add(c Command, s scope) {
	c.Dirs, c.Pipeline, c.Function, c.Concurrent = s.dirs.known(), s.pipeline, s.function, s.concurrent
	if c.Words == nil {
		c.Words = []Word{}
	}
	r.words += len(c.Assigns) + len(c.Redirects)
	r.Commands = append(r.Commands, c)
}

// opaque adds a construct whose effect cannot be told.
func (r *reader) opaque(text string, s scope) {
	const enough = 200
	r.words++
	r.add(Command{Words: []Word{{Text: text[:min(len(text), enough)], Unknown: true}}}, s)
}

// piped puts s in a pipeline, unless it is in one.
func (r *reader) piped(s scope) scope {
	if s.pipeline == 0 {
		r.pipelines++
		s.pipeline = r.pipelines
	}
	return s
}

func (r *reader) statements(stmts []*syntax.Stmt, s scope) outcome {
	after := stays(s.dirs)
	for _, stmt := range stmts {
		after = r.statement(stmt, s.in(after.either()))
	}
	return after
}

func (r *reader) statement(stmt *syntax.Stmt, s scope) outcome {
	if r.full() {
		return stays(s.dirs)
	}
	s.concurrent = s.concurrent || stmt.Background
	var after outcome
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok {
		after = r.call(call, stmt.Redirs, r.piped(s))
	} else {
		if len(stmt.Redirs) > 0 {
			s = r.piped(s)
			r.add(Command{Redirects: r.redirects(stmt.Redirs, s)}, s)
		}
		after = r.compound(stmt.Cmd, s)
	}
	if len(stmt.Redirs) > 0 {
		after.failed = after.failed.or(s.dirs)
	}
	switch {
	case stmt.Background:
		return stays(s.dirs)
	case stmt.Negated:
		return outcome{ok: after.failed, failed: after.ok}
	}
	return after
}

func (r *reader) call(call *syntax.CallExpr, redirs []*syntax.Redirect, s scope) outcome {
	c := Command{Redirects: r.redirects(redirs, s)}
	for _, assign := range call.Assigns {
		c.Assigns = append(c.Assigns, r.source(assign))
		r.expanded += len(r.source(assign))
		r.within(assign, s)
	}
	for _, arg := range call.Args {
		r.within(arg, s)
		c.Words = append(c.Words, r.expand(arg, s.dirs)...)
	}
	r.add(c, s)
	return s.dirs.after(c.Words, r.home)
}

func (r *reader) compound(cmd syntax.Command, s scope) outcome {
	switch cmd := cmd.(type) {
	case nil:
	case *syntax.BinaryCmd:
		return r.binary(cmd, s)
	case *syntax.Block:
		return r.statements(cmd.Stmts, s)
	case *syntax.Subshell:
		r.statements(cmd.Stmts, s)
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			return r.statement(cmd.Stmt, s)
		}
	case *syntax.IfClause:
		tested := r.statements(cmd.Cond, s)
		dirs := r.statements(cmd.Then, s.in(tested.ok)).either()
		if cmd.Else != nil {
			return stays(dirs.or(r.compound(cmd.Else, s.in(tested.failed)).either()))
		}
		return stays(dirs.or(tested.failed))
	case *syntax.FuncDecl:
		r.opaque(r.source(cmd), s)
		if cmd.Name != nil {
			s.function = cmd.Name.Value
		}
		return r.repeated(cmd, s)
	case *syntax.WhileClause:
		return r.repeated(cmd, s)
	default:
		r.opaque(r.source(cmd), s)
		return r.repeated(cmd, s)
	}
	return stays(s.dirs)
}

func (r *reader) binary(cmd *syntax.BinaryCmd, s scope) outcome {
	if cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll {
		s = r.piped(s)
		s.concurrent = true
		_, timed := cmd.Y.Cmd.(*syntax.TimeClause)
		r.doubt(timed, "time follows a pipe, where bash runs the program of that name")
		r.statement(cmd.X, s)
		r.statement(cmd.Y, s)
		return stays(s.dirs)
	}
	first := r.statement(cmd.X, s)
	if cmd.Op == syntax.AndStmt {
		second := r.statement(cmd.Y, s.in(first.ok))
		return outcome{ok: second.ok, failed: second.failed.or(first.failed)}
	}
	second := r.statement(cmd.Y, s.in(first.failed))
	return outcome{ok: second.ok.or(first.ok), failed: second.failed}
}

// repeated reads a construct whose statements may run any number of times. If
// one of them changes folder, the folder is unknown throughout and afterwards.
func (r *reader) repeated(cmd syntax.Command, s scope) outcome {
	first := len(r.Commands)
	if !r.within(cmd, s) {
		return stays(s.dirs)
	}
	for i := range r.Commands[first:] {
		r.Commands[first+i].Dirs = []string{}
	}
	return stays(folders{unknown})
}

// within reads the statements and expansions inside node, and reports whether
// the shell may be in another folder after them.
func (r *reader) within(node syntax.Node, s scope) (moved bool) {
	syntax.Walk(node, func(inner syntax.Node) bool {
		switch inner := inner.(type) {
		case *syntax.Stmt:
			moved = !s.dirs.covers(r.statement(inner, s).either()) || moved
			return false
		case *syntax.CmdSubst:
			r.doubt(inner.Backquotes && strings.Count(r.source(inner), "`") != 2, "it has backquotes within backquotes")
			r.statements(inner.Stmts, s)
			return false
		case *syntax.ProcSubst:
			r.statements(inner.Stmts, s)
			return false
		case *syntax.Assign:
			r.checkAssign(inner)
		case *syntax.ArithmExp, *syntax.ExtGlob:
			r.opaque(r.source(inner), s)
		case *syntax.ParamExp:
			if r.variable(inner) == "" {
				r.opaque(r.source(inner), s)
			}
		}
		return !r.full()
	})
	return moved
}

func (r *reader) redirects(redirs []*syntax.Redirect, s scope) (found []Redirect) {
	for _, redir := range redirs {
		r.within(redir, s)
		if redir.N != nil && strings.HasPrefix(redir.N.Value, "{") {
			r.opaque(redir.N.Value, s)
		}
		kind := "write"
		switch redir.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			r.checkDocument(redir)
			found = append(found, Redirect{"text", r.document(redir.Hdoc)})
			continue
		case syntax.WordHdoc:
			found = append(found, Redirect{"text", r.word(redir.Word, nil)})
			continue
		case syntax.DplIn, syntax.DplOut:
			if target := redir.Word.Lit(); target == "-" || target != "" && strings.Trim(target, "0123456789") == "" {
				continue
			}
			// Bash expands this word twice, and takes what follows a "-" for the next word.
			source := r.source(redir.Word)
			r.doubt(strings.ContainsAny(source, "'\"\\$`*?[") || strings.HasPrefix(source, "-"), "what follows >& is neither a descriptor nor a plain name")
		case syntax.RdrIn:
			kind = "read"
		}
		for _, word := range r.expand(redir.Word, s.dirs) {
			found = append(found, Redirect{kind, word})
		}
	}
	return found
}
