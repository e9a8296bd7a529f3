package transcript

import "slices"

// A place is one row of the transcript.
type place struct{ block, part, row int }

type viewport struct {
	held    bool    // the user has scrolled away from the end
	top     place   // the first row in view
	shown   []place // of each row in view
	height  int
	flipped map[*block]bool // opened or folded by hand
	search
}

// View returns the rows in view, at most height of them.
func (t *Transcript) View(height int) []string {
	t.height, t.shown = height, t.shown[:0]
	if t.held {
		at, ok := t.nearest(t.top)
		for ; ok && len(t.shown) < height; at, ok = t.step(at, 1) {
			t.shown = append(t.shown, at)
		}
		t.held = ok
	}
	if !t.held {
		t.shown = t.shown[:0]
		for at, ok := t.step(t.end(), -1); ok && len(t.shown) < height; at, ok = t.step(at, -1) {
			t.shown = append(t.shown, at)
		}
		slices.Reverse(t.shown)
	}
	rows := make([]string, len(t.shown))
	for i, at := range t.shown {
		rows[i] = t.marked(t.rows(at.block, at.part)[at.row], at)
	}
	if len(rows) > 0 {
		t.top = t.shown[0]
	}
	t.shelve()
	return rows
}

// Held reports whether the view has been scrolled away from the newest output.
func (t *Transcript) Held() bool { return t.held }

// Follow goes to the newest output, and stays with it.
func (t *Transcript) Follow() { t.held = false }

// Home goes to the beginning.
func (t *Transcript) Home() { t.held, t.top = true, place{} }

// Scroll moves the view down by rows, or up if that is negative.
func (t *Transcript) Scroll(rows int) {
	at, ok := t.nearest(t.top)
	if !ok || rows > 0 && !t.held {
		return
	}
	by := max(-1, min(rows, 1))
	for range rows * by {
		if next, ok := t.step(at, by); ok {
			at = next
		}
	}
	t.held, t.top = true, at
}

// Page moves the view by one screen, less two rows to keep the reader's place.
func (t *Transcript) Page(by int) { t.Scroll(by * max(t.height-2, 1)) }

// Click opens or folds the call or the thinking on a row of the view.
func (t *Transcript) Click(row int) {
	if row < 0 || row >= len(t.shown) {
		return
	}
	at := t.shown[row]
	if b := t.blocks[at.block]; b.folds() {
		t.flip(b)
		if t.held = true; at.block == t.top.block {
			t.top = place{block: at.block}
		}
	}
}

func (t *Transcript) flip(b *block) {
	if t.flipped == nil {
		t.flipped = map[*block]bool{}
	}
	t.flipped[b] = !t.flipped[b]
}

// end is the place just after the last row.
func (t *Transcript) end() place { return place{block: len(t.blocks)} }

// nearest returns a row for a place whose block may have shrunk.
func (t *Transcript) nearest(at place) (place, bool) {
	if at.block < len(t.blocks) && at.part >= len(t.parts(at.block)) {
		at = place{block: at.block}
	}
	at.row--
	return t.step(at, 1)
}

// step returns the row after (1) or before (-1) a place.
func (t *Transcript) step(at place, by int) (place, bool) {
	at.row += by
	for at.row < 0 {
		for at.part--; at.part < 0; at.part = len(t.parts(at.block)) - 1 {
			if at.block--; at.block < 0 {
				return at, false
			}
		}
		at.row = len(t.rows(at.block, at.part)) - 1
	}
	for at.block < len(t.blocks) {
		switch {
		case at.part >= len(t.parts(at.block)):
			at = place{block: at.block + 1}
		case at.row >= len(t.rows(at.block, at.part)):
			at.part, at.row = at.part+1, 0
		default:
			return at, true
		}
	}
	return at, false
}
