package markdown

import (
	"strings"
	"sync"

	"github.com/alecthomas/chroma/v3"
	"github.com/alecthomas/chroma/v3/lexers"

	"glrs/core/text"
)

// lexerByName remembers look-ups, since one that misses tries every lexer's file patterns.
var lexerByName sync.Map

// highlight gives code the theme's own tones. Code in an unknown language has none.
func highlight(source, language string) []text.Line {
	found, known := lexerByName.Load(language)
	if !known && language != "" {
		found = lexers.Get(language)
		lexerByName.Store(language, found)
	}
	lexer, ok := found.(chroma.Lexer)
	if !ok {
		return text.Lines(source, "")
	}
	tokens, err := chroma.Tokenise(lexer, nil, source+"\n")
	if err != nil {
		return text.Lines(source, "")
	}
	var lines []text.Line
	var line text.Line
	for token := range tokens {
		tone := toneOf(token.Type)
		for part := range strings.Lines(token.Value) {
			part, ends := strings.CutSuffix(part, "\n")
			if n := len(line); n > 0 && line[n-1].Tone == tone {
				line[n-1].Text += part
			} else {
				line = append(line, text.Span{Text: part, Tone: tone})
			}
			if ends {
				lines, line = append(lines, line), nil
			}
		}
	}
	return lines
}

func toneOf(t chroma.TokenType) text.Tone {
	switch {
	case t == chroma.KeywordType, t == chroma.NameClass, t.InSubCategory(chroma.LiteralNumber):
		return text.Warning
	case t.InCategory(chroma.Keyword), t == chroma.NameDecorator, t == chroma.CommentPreproc:
		return text.Highlight
	case t.InCategory(chroma.Comment), t == chroma.GenericSubheading:
		return text.Muted
	case t.InSubCategory(chroma.LiteralString), t == chroma.GenericInserted:
		return text.Success
	case t == chroma.NameFunction, t == chroma.NameBuiltin, t == chroma.NameTag, t == chroma.NameAttribute:
		return text.Accent
	case t == chroma.GenericDeleted:
		return text.Danger
	}
	return ""
}
