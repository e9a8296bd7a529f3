package terminal

import "time"

// HotKeyPause is how long a letter must stand alone to answer a question that a
// turn has put. One that is followed sooner begins a word.
const HotKeyPause = 400 * time.Millisecond
