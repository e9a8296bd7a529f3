package ptytest

import (
	"fmt"
	"strings"
	"unicode/utf8"

	uv "github.com/charmbracelet/ultraviolet"
)

// Key returns the press that a name such as "x", "pgup" or "ctrl+alt+left" stands for.
func Key(name string) uv.KeyPressEvent {
	var key uv.Key
	for prefix, mod := range map[string]uv.KeyMod{"ctrl+": uv.ModCtrl, "alt+": uv.ModAlt, "shift+": uv.ModShift} {
		if strings.Contains(name, prefix) {
			name, key.Mod = strings.Replace(name, prefix, "", 1), key.Mod|mod
		}
	}
	code, named := map[string]rune{
		"enter": uv.KeyEnter, "tab": uv.KeyTab, "esc": uv.KeyEscape, "backspace": uv.KeyBackspace, "delete": uv.KeyDelete,
		"up": uv.KeyUp, "down": uv.KeyDown, "left": uv.KeyLeft, "right": uv.KeyRight,
		"home": uv.KeyHome, "end": uv.KeyEnd, "pgup": uv.KeyPgUp, "pgdown": uv.KeyPgDown,
	}[name]
	if !named {
		code, _ = utf8.DecodeRuneInString(name)
		if key.Mod == 0 {
			key.Text = name
		}
	}
	key.Code = code
	return uv.KeyPressEvent(key)
}

// sequence returns the bytes of a key. Where the oldest form would be ambiguous,
// as a lone Escape before another key is, it uses that of the Kitty protocol.
func sequence(key uv.KeyPressEvent) string {
	mod := 1 + int(key.Mod)
	if final, ok := map[rune]string{
		uv.KeyUp: "A", uv.KeyDown: "B", uv.KeyRight: "C", uv.KeyLeft: "D", uv.KeyHome: "H", uv.KeyEnd: "F",
	}[key.Code]; ok {
		return strings.Replace(fmt.Sprintf("\x1b[1;%d%s", mod, final), "1;1", "", 1)
	}
	if number, ok := map[rune]int{uv.KeyDelete: 3, uv.KeyPgUp: 5, uv.KeyPgDown: 6}[key.Code]; ok {
		return strings.Replace(fmt.Sprintf("\x1b[%d;%d~", number, mod), ";1~", "~", 1)
	}
	switch {
	case key.Mod == 0 && key.Code != uv.KeyEscape:
		return string(key.Code)
	case key.Mod == uv.ModCtrl && key.Code >= 'a' && key.Code <= 'z':
		return string(key.Code - 'a' + 1)
	}
	return fmt.Sprintf("\x1b[%d;%du", key.Code, mod)
}
