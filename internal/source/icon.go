package source

import (
	"context"
	"encoding/base64"
	"net/url"
	"strings"

	"example.com/hubd/internal/format/icon"
	"example.com/hubd/internal/model"
)

// StoreIcon keeps data if it is an image. Its error is a warning about path.
func (e *Env) StoreIcon(path string, data []byte) (model.Digest, error) {
	switch {
	case int64(len(data)) > e.Limits.Icon:
		return "", model.Warningf(model.CodeTooLarge, path, "the icon is over the limit of %d bytes", e.Limits.Icon)
	case icon.MediaType(data) == "":
		return "", model.Warningf(model.CodeInvalidIcon, path, "the icon is not a PNG, JPEG, GIF, WebP, ICO or SVG image")
	}
	return e.Files.Put(data), nil
}

// StoreBase64Icon is StoreIcon for base64 text, which may hold white space.
func (e *Env) StoreBase64Icon(path, text string) (model.Digest, error) {
	text = strings.TrimRight(strings.Join(strings.Fields(text), ""), "=")
	data, err := base64.RawStdEncoding.DecodeString(text)
	if err != nil {
		return "", model.Warningf(model.CodeInvalidIcon, path, "the icon is not valid base64: %v", err)
	}
	return e.StoreIcon(path, data)
}

// FetchIcon stores the icon at an http(s) or data: address, once per sync. Its
// error is a warning, and not transient: an icon is not worth reading a release
// again. An offline hub goes without icons that it may not reach, silently.
func (e *Env) FetchIcon(ctx context.Context, address string) (model.Digest, error) {
	return e.icons.Get(address, func() (model.Digest, error) {
		if inline, ok := strings.CutPrefix(address, "data:"); ok {
			return e.storeDataIcon(inline)
		}
		if e.Client.OutOfReach(address) {
			return "", nil
		}
		data, err := e.Client.Bytes(ctx, address, e.Limits.Icon)
		if err != nil {
			p := model.AsProblem(err, model.CodeInvalidIcon, "")
			return "", model.Warningf(model.CodeInvalidIcon, p.Path, "the icon cannot be fetched: %s", p.Message)
		}
		return e.StoreIcon(address, data)
	})
}

func (e *Env) storeDataIcon(inline string) (model.Digest, error) {
	header, payload, _ := strings.Cut(inline, ",")
	if strings.HasSuffix(header, ";base64") {
		return e.StoreBase64Icon("", payload)
	}
	text, err := url.PathUnescape(payload)
	if err != nil {
		return "", model.Warningf(model.CodeInvalidIcon, "", "the icon's data: address is malformed: %v", err)
	}
	return e.StoreIcon("", []byte(text))
}
