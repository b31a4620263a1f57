// Package helm reads Helm's formats: chart archives, Chart.yaml and repository
// indexes. It renders charts in child processes, since templates are programs.
package helm

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/gzip"

	"example.com/hubd/internal/model"
)

// The files of a chart that the hub looks for by name.
const (
	ChartFile        = "Chart.yaml"
	RequirementsFile = "requirements.yaml" // holds the dependencies of an apiVersion v1 chart
	ValuesFile       = "values.yaml"
	SchemaFile       = "values.schema.json"
)

const byteOrderMark = "\uFEFF"

// Files holds a chart's content by its path below the chart's folder.
type Files map[string][]byte

// A decompressor takes longer to set up than a small chart takes to read.
var decompressors = sync.Pool{New: func() any { return new(gzip.Reader) }}

// Unpack checks a whole archive against limits, and returns the regular files
// that keep asks for. Each link is there too, as nil: Helm takes it for an empty
// file. Any error is a [model.Problem].
func Unpack(archive []byte, limits model.Limits, keep func(name string) bool) (Files, error) {
	if int64(len(archive)) > limits.Archive {
		return nil, tooLarge("the archive", limits.Archive)
	}
	unzipped := decompressors.Get().(*gzip.Reader) // the pool holds nothing else
	defer decompressors.Put(unzipped)
	if err := unzipped.Reset(bytes.NewReader(archive)); err != nil {
		return nil, invalid("it is not a gzipped archive").WithFix("publish the file that helm package writes")
	}
	// Headers count too, so that a great many empty files are no way round the limit.
	stream := &io.LimitedReader{R: unzipped, N: limits.Unpacked + 1}
	files, err := untar(tar.NewReader(stream), limits, keep)
	if stream.N == 0 {
		return nil, tooLarge("the unpacked archive", limits.Unpacked)
	}
	if _, explained := errors.AsType[model.Problem](err); err != nil && !explained {
		return nil, invalid("the archive is damaged or cut short: %v", err).WithFix("upload it again")
	}
	return files, err
}

func untar(entries *tar.Reader, limits model.Limits, keep func(name string) bool) (Files, error) {
	files, total := Files{}, int64(0)
	for {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		} else if err != nil {
			return nil, err
		}
		name, inside := pathInChart(header.Name)
		if inside && (header.Typeflag == tar.TypeSymlink || header.Typeflag == tar.TypeLink) {
			files[name] = nil
		}
		if header.Typeflag != tar.TypeReg {
			continue
		}
		switch total += header.Size; {
		case !inside:
			return nil, invalid("the archive holds %q, which lies outside the chart's folder", model.OneLine(header.Name, 200))
		case header.Size > limits.File:
			return nil, tooLarge(model.OneLine(name, 200), limits.File)
		case total > limits.Unpacked:
			return nil, tooLarge("the unpacked archive", limits.Unpacked)
		case !keep(name):
			continue
		}
		data := make([]byte, header.Size)
		if _, err := io.ReadFull(entries, data); err != nil {
			return nil, err
		}
		files[name] = bytes.TrimPrefix(data, []byte(byteOrderMark))
	}
}

// pathInChart drops the archive's top folder. Windows may have written the path.
func pathInChart(entry string) (name string, inside bool) {
	top, name, _ := strings.Cut(strings.ReplaceAll(entry, `\`, "/"), "/")
	name = path.Clean(name)
	return name, top != "" && top != ".." && name != "." && !path.IsAbs(name) && !strings.HasPrefix(name+"/", "../")
}

// Pack returns files as an archive of the named chart. The same files always
// give the same bytes: nothing is compressed, since a newer compressor would
// change them, and show every version as republished.
func Pack(chart string, files Files) ([]byte, error) {
	var archive bytes.Buffer
	zipped, err := gzip.NewWriterLevel(&archive, gzip.NoCompression)
	if err != nil {
		return nil, err
	}
	entries := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		header := &tar.Header{Name: chart + "/" + name, Mode: 0o644, Size: int64(len(files[name])), ModTime: time.Unix(0, 0)}
		if err := entries.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := entries.Write(files[name]); err != nil {
			return nil, err
		}
	}
	err = errors.Join(entries.Close(), zipped.Close())
	return archive.Bytes(), err
}

// InCRDsDir reports whether Helm installs the file at name as it is, from the
// crds folder of the chart or of a subchart.
func InCRDsDir(name string) bool {
	for strings.HasPrefix(name, "charts/") {
		_, name, _ = strings.Cut(name[len("charts/"):], "/")
	}
	return strings.HasPrefix(name, "crds/") && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name)))
}

func invalid(format string, args ...any) model.Problem {
	return model.Problemf(model.CodeInvalidChart, "", format, args...)
}

func tooLarge(what string, limit int64) model.Problem {
	return model.Problemf(model.CodeTooLarge, "", "%s is larger than the limit of %s", what, humanize.IBytes(uint64(limit)))
}
