package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/bufcast/bufcast/internal/picturefile"
	"github.com/bufcast/bufcast/internal/y4m"
)

// fileKind is a kind of file that pixels reads or writes.
type fileKind string

const (
	rawFile  fileKind = ""
	pngFile           = fileKind(picturefile.PNG)
	jpegFile          = fileKind(picturefile.JPEG)
	y4mFile  fileKind = "y4m"
)

var fileKinds = map[string]fileKind{"png": pngFile, "jpeg": jpegFile, "jpg": jpegFile, "y4m": y4mFile}

func (k fileKind) isPicture() bool { return k == pngFile || k == jpegFile }

// kindNamed returns the kind of file that a name promises.
func kindNamed(path string) fileKind {
	return fileKinds[strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))]
}

// recognise returns the kind of an input by its signature, which it leaves unread.
func recognise(in *bufio.Reader) (fileKind, error) {
	head, err := in.Peek(len(y4m.Signature))
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return "", err
	case len(head) == 0:
		return "", errors.New("it is empty")
	case bytes.Equal(head, []byte(y4m.Signature)):
		return y4mFile, nil
	case picturefile.KindOf(head) != "":
		return fileKind(picturefile.KindOf(head)), nil
	}
	head, _ = in.Peek(min(in.Buffered(), signatureBytes))
	if other := containerOf(head); other != nil {
		return "", fmt.Errorf("it is %s, not a PNG, JPEG or y4m: %s", other.name, other.wayOut)
	}
	return "", errors.New("it is not a PNG, JPEG or y4m: for raw frames, give --from and --size")
}
