package catalog

import (
	"bytes"
	"encoding/base64"
	"slices"

	"github.com/klauspost/compress/zstd"
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"

	"example.com/hubd/internal/format/olm"
	"example.com/hubd/internal/format/yamldoc"
	"example.com/hubd/internal/model"
)

// Neither constructor can fail with these options.
var (
	compressor, _   = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<20))
	decompressor, _ = zstd.NewReader(nil)
)

// A Bundle is a catalog's entry for one release.
type Bundle struct {
	Name, Image string
	Version     string // empty in a broken entry
	Path        string
	Line        int
	Digest      model.Digest // of the entry's text

	// Entries are most of a catalog, and a sync needs only those that changed.
	compressed []byte
}

// Details is the rest of what an entry says.
type Details struct {
	// CSV is the copy in olm.csv.metadata, or empty.
	CSV *olm.CSV
	// Objects holds the bundle's manifests, where the catalog has them all.
	Objects      [][]byte
	Dependencies []model.Dependency
	Images       []string // without the bundle's own
}

func (c *Catalog) addBundle(p *Package, at place, node *yamldoc.Node, source []byte) {
	b := &Bundle{Name: text(node, "name"), Image: text(node, "image"), Path: at.path, Line: at.offset + node.Line}
	b.Digest = model.DigestOf(bytes.TrimSpace(bytes.TrimPrefix(source, []byte("---"))))
	if first := p.Bundles[b.Name]; first != nil {
		if first.Digest != b.Digest {
			twice := at.problem(node, "bundle %s is also in %s, which differs and is the one listed", b.Name, first.Path)
			twice.Code = model.CodeDuplicateVersion
			c.Problems = append(c.Problems, twice)
		}
		return
	}
	for _, entry := range yamldoc.Items(yamldoc.Get(node, "properties")) {
		if text(entry, "type") == property.TypePackage {
			b.Version = text(entry, "value", "version")
		}
	}
	b.compressed = bytes.Clone(compressor.EncodeAll(source, nil)) // the encoder's buffer is as large as its input
	p.Bundles[b.Name] = b
}

// Details parses the entry in full. What does not fit is left out, with a warning.
func (b *Bundle) Details() (Details, []model.Problem) {
	var problems []model.Problem
	warn := func(messages ...model.Problem) {
		for _, p := range messages {
			p.Message, p.Path, p.Line = b.Name+": "+p.Message, b.Path, b.Line
			problems = append(problems, p.AsWarning())
		}
	}
	d := Details{CSV: &olm.CSV{}}
	node, err := b.parse()
	if err != nil {
		warn(model.AsProblem(err, model.CodeInvalidCatalog, ""))
	}
	for _, entry := range yamldoc.Items(yamldoc.Get(node, "properties")) {
		switch kind, value := text(entry, "type"), yamldoc.Get(entry, "value"); kind {
		case property.TypeCSVMetadata:
			var metadata property.CSVMetadata
			warn(yamldoc.Decode("", value, &metadata)...)
			d.CSV = olm.CSVOf(metadata)
		case property.TypeBundleObject:
			if object, err := base64.StdEncoding.DecodeString(text(value, "data")); err != nil {
				warn(model.Problemf(model.CodeInvalidField, "", "an %s is not valid base64", kind))
			} else if len(object) > 0 {
				d.Objects = append(d.Objects, object)
			}
		default:
			if need, ok := olm.Requirement(kind, value); ok {
				d.Dependencies = append(d.Dependencies, need)
			}
		}
	}
	if len(problems) > 0 {
		d.Objects = nil // some may be missing, and a footprint from the rest would seem whole
	}
	var related []declcfg.RelatedImage
	warn(yamldoc.Decode("", yamldoc.Get(node, "relatedImages"), &related)...)
	for _, r := range related {
		if r.Image != b.Image && !slices.Contains(d.Images, r.Image) {
			d.Images = append(d.Images, r.Image)
		}
	}
	return d, problems
}

func (b *Bundle) parse() (*yamldoc.Node, error) {
	source, err := decompressor.DecodeAll(b.compressed, nil)
	if err != nil {
		return nil, err
	}
	return yamldoc.ParseOne(source)
}
