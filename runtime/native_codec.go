package runtime

import (
	"crypto/hmac"
	"crypto/md5"
	"crypto/rand"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"hash"
	"strings"

	"github.com/rivo/uniseg"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

func codecGroup() group { return group{"encode": encode, "decode": decode, "segment": segment} }

// encode follows Buffer.from, which makes what it can of malformed hex and base64.
func encode(text, encoding string) ([]byte, error) {
	var data []byte
	switch strings.ToLower(encoding) {
	case "utf8", "utf-8":
		data = []byte(text)
	case "hex":
		data, _ = hex.DecodeString(text)
	case "base64", "base64url":
		data, _ = base64.RawStdEncoding.DecodeString(strings.NewReplacer("-", "+", "_", "/", "=", "", " ", "", "\t", "").Replace(text))
	case "latin1", "binary", "ascii":
		for _, char := range text {
			data = append(data, byte(char))
		}
	case "utf16le", "utf-16le", "ucs2":
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().Bytes([]byte(text))
	default:
		return nil, fmt.Errorf("unknown encoding %q", encoding)
	}
	return data, nil
}

func decode(data []byte, encoding string) (string, error) {
	var err error
	switch strings.ToLower(encoding) {
	case "utf8", "utf-8":
		data, err = unicode.UTF8.NewDecoder().Bytes(data)
	case "hex":
		return hex.EncodeToString(data), nil
	case "base64":
		return base64.StdEncoding.EncodeToString(data), nil
	case "base64url":
		return base64.RawURLEncoding.EncodeToString(data), nil
	case "latin1", "binary", "ascii", "iso-8859-1":
		data, err = charmap.ISO8859_1.NewDecoder().Bytes(data)
	case "windows-1252":
		data, err = charmap.Windows1252.NewDecoder().Bytes(data)
	case "utf16le", "utf-16le", "ucs2":
		data, err = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder().Bytes(data)
	default:
		err = fmt.Errorf("unknown encoding %q", encoding)
	}
	return string(data), err
}

func segment(text, granularity string) ([]string, error) {
	segments := []string{}
	for state := -1; text != ""; {
		var first string
		switch granularity {
		case "grapheme":
			first, text, _, state = uniseg.FirstGraphemeClusterInString(text, state)
		case "word":
			first, text, state = uniseg.FirstWordInString(text, state)
		case "sentence":
			first, text, state = uniseg.FirstSentenceInString(text, state)
		default:
			return nil, fmt.Errorf("granularity must be grapheme, word or sentence, not %q", granularity)
		}
		segments = append(segments, first)
	}
	return segments, nil
}

func cryptoGroup() group {
	return group{
		"fill":  func(data []byte) { _, _ = rand.Read(data) },
		"equal": hmac.Equal,
		"digest": func(algorithm string, data []byte, keyed bool, key []byte) ([]byte, error) {
			newHash, ok := map[string]func() hash.Hash{
				"md5": md5.New, "sha1": sha1.New, "sha224": sha256.New224,
				"sha256": sha256.New, "sha384": sha512.New384, "sha512": sha512.New,
			}[strings.ToLower(strings.ReplaceAll(algorithm, "-", ""))]
			if !ok {
				return nil, fmt.Errorf("unknown hash %q: use md5, sha1, sha224, sha256, sha384 or sha512", algorithm)
			}
			h := newHash()
			if keyed {
				h = hmac.New(newHash, key)
			}
			h.Write(data)
			return h.Sum(nil), nil
		},
	}
}
