package acp

import (
	"errors"
	"fmt"
	"html"
	"net/url"
	"path/filepath"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"glrs/cmd/glrs/internal/served"
	"glrs/core"
	"glrs/core/files"
)

// inputOf joins the blocks of a prompt into a message. A resource is named where
// it stood, and its content follows the message.
func inputOf(blocks []sdk.ContentBlock, root string) (in core.Input, err error) {
	var words, attached []string
	addImage := func(encoded string) {
		image, wrong := served.Image(encoded)
		in.Images, err = append(in.Images, image), errors.Join(err, wrong)
	}
	for _, block := range blocks {
		switch {
		case block.Text != nil:
			words = append(words, block.Text.Text)
		case block.Image != nil:
			addImage(block.Image.Data)
		case block.ResourceLink != nil:
			words = append(words, placeOf(block.ResourceLink.Uri, root))
		case block.Resource == nil:
			return in, errors.New("a prompt can hold text, images and resources, and this has something else")
		case block.Resource.Resource.TextResourceContents != nil:
			resource := block.Resource.Resource.TextResourceContents
			place := placeOf(resource.Uri, root)
			words = append(words, place)
			attached = append(attached, fmt.Sprintf("<file path=\"%s\">\n%s\n</file>", html.EscapeString(place), resource.Text))
		case block.Resource.Resource.BlobResourceContents != nil:
			resource := block.Resource.Resource.BlobResourceContents
			words = append(words, placeOf(resource.Uri, root))
			if strings.HasPrefix(valueOr(resource.MimeType, ""), "image/") {
				addImage(resource.Blob)
			}
		}
	}
	if in.Text = spaced(words); attached != nil {
		in.Attached = "<mentioned-files>\n" + strings.Join(attached, "\n") + "\n</mentioned-files>"
	}
	if strings.TrimSpace(in.Text) == "" && in.Images == nil {
		return in, errors.New("the prompt is empty")
	}
	return in, err
}

// spaced joins pieces, with a space between any two that would run together.
func spaced(pieces []string) string {
	var joined strings.Builder
	for _, piece := range pieces {
		if before := joined.String(); before != "" && piece != "" &&
			!strings.ContainsAny(before[len(before)-1:], " \n(") && !strings.ContainsAny(piece[:1], " \n),") {
			joined.WriteByte(' ')
		}
		joined.WriteString(piece)
	}
	return joined.String()
}

// placeOf gives a file's address as the path that tools take, with any range of lines.
func placeOf(uri, root string) string {
	address, err := url.Parse(uri)
	if err != nil || address.Scheme != "file" {
		return uri
	}
	path := filepath.FromSlash(address.Path)
	if drive := strings.TrimPrefix(path, `\`); filepath.VolumeName(drive) != "" {
		path = drive
	}
	if inside, ok := files.Root(root).Inside(path); ok {
		// With its folder, no file's name can pass for a command.
		path = "." + string(filepath.Separator) + inside
	}
	return strings.TrimSuffix(path+"#"+address.Fragment, "#")
}
