package mcp

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"unicode/utf8"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"glrs/core/files"
	"glrs/core/model"
)

const maxImages = 20

// A Result is a server's answer in the form that a model reads.
type Result struct {
	Content string         `json:"content"`
	Images  []*model.Image `json:"images,omitempty"`
	Failed  bool           `json:"failed"`
}

// A draft is a Result in the making.
type draft struct {
	texts  []string
	images []*model.Image
	// blobs are the binary parts, shown or not.
	blobs [][]byte
}

func (d *draft) result() Result {
	return Result{Content: strings.Join(d.texts, "\n"), Images: d.images}
}

func (d *draft) note(format string, args ...any) {
	d.texts = append(d.texts, "["+fmt.Sprintf(format, args...)+"]")
}

func resultOf(answer *sdk.CallToolResult) Result {
	var d draft
	for _, part := range answer.Content {
		switch part := part.(type) {
		case *sdk.TextContent:
			d.texts = append(d.texts, part.Text)
		case *sdk.ImageContent:
			d.blobs = append(d.blobs, part.Data)
			d.addImage(part.Data)
		case *sdk.AudioContent:
			d.blobs = append(d.blobs, part.Data)
			d.note("%d bytes of %s are left out", len(part.Data), part.MIMEType)
		case *sdk.ResourceLink:
			d.note("resource %s: %s", part.URI, cmp.Or(part.Description, part.Name))
		case *sdk.EmbeddedResource:
			d.addResource(part.Resource, true)
		}
	}
	if answer.StructuredContent != nil {
		d.addStructured(answer.StructuredContent)
	}
	result := d.result()
	result.Failed = answer.IsError
	return result
}

// addStructured adds structured content, unless it says what the rest has said.
func (d *draft) addStructured(content any) {
	structured, _ := json.Marshal(content)
	if slices.ContainsFunc(d.blobs, func(blob []byte) bool {
		return len(blob) > 0 && bytes.Contains(structured, base64.StdEncoding.AppendEncode(nil, blob))
	}) {
		return
	}
	for _, text := range d.texts {
		quoted, _ := json.Marshal(text)
		// A server either gives it as text too, or wraps its one text in an object.
		if json.Valid([]byte(text)) || len(quoted) > len(structured)-32 && bytes.Contains(structured, quoted) {
			return
		}
	}
	d.texts = append(d.texts, string(structured))
}

func (d *draft) addImage(data []byte) {
	if len(d.images) == maxImages {
		d.note("an image is left out: a result holds %d at most", maxImages)
	} else if image, err := files.ReadImage(bytes.NewReader(mended(data))); err != nil {
		d.note("an image is left out: %v", err)
	} else {
		d.images = append(d.images, image)
	}
}

func (d *draft) addResource(part *sdk.ResourceContents, named bool) {
	if part == nil {
		return
	}
	d.blobs = append(d.blobs, part.Blob)
	if named {
		d.note("resource %s", part.URI)
	}
	switch {
	case len(part.Blob) == 0:
		d.texts = append(d.texts, part.Text)
	case utf8.Valid(part.Blob) && !bytes.Contains(part.Blob, []byte{0}):
		d.texts = append(d.texts, string(part.Blob))
	case strings.HasPrefix(part.MIMEType, "image/"):
		d.addImage(part.Blob)
	default:
		d.note("%d bytes of %s are left out", len(part.Blob), cmp.Or(part.MIMEType, "binary data"))
	}
}

// mended returns a PNG without the chunks that fail their checksum. Viewers pass
// over damaged metadata, so servers send it, and a strict decoder refuses it.
func mended(image []byte) []byte {
	const signature, framing = "\x89PNG\r\n\x1a\n", 12
	rest, isPNG := bytes.CutPrefix(image, []byte(signature))
	if !isPNG {
		return image
	}
	sound := []byte(signature)
	for len(rest) >= framing && int64(binary.BigEndian.Uint32(rest)) <= int64(len(rest)-framing) {
		end := int(binary.BigEndian.Uint32(rest)) + framing
		if crc32.ChecksumIEEE(rest[4:end-4]) == binary.BigEndian.Uint32(rest[end-4:]) {
			sound = append(sound, rest[:end]...)
		}
		rest = rest[end:]
	}
	return sound
}
