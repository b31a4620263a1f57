package site

import (
	"cmp"
	"context"
	"html/template"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/go-chi/chi/v5"

	"example.com/hubd/internal/model"
)

type crdsView struct {
	releaseView
	Items []crdItem
	// Others are the examples of kinds that the release has no CRD for.
	Others []string
}

type crdItem struct {
	*model.CRD
	Path     string // empty where the schema is not known
	Examples []string
}

// CRDItems lists the release's CRDs with the paths of their references.
func (v releaseView) CRDItems() []crdItem {
	items := make([]crdItem, len(v.Release.CRDs))
	for i := range items {
		items[i].CRD = &v.Release.CRDs[i]
		if items[i].File != "" {
			items[i].Path = v.crdPath(items[i].CRD)
		}
	}
	slices.SortStableFunc(items, func(a, b crdItem) int { return cmp.Compare(a.Kind, b.Kind) })
	return items
}

// crdPath goes by content in an export, so that releases share the pages of a CRD that is unchanged.
func (v releaseView) crdPath(crd *model.CRD) string {
	if v.static {
		return v.path("/crds/" + crd.File.Hex()[:16] + "-" + segment(crd.Name))
	}
	return v.path("/" + v.Release.Version + "/crds/" + segment(crd.Name))
}

func (v releaseView) crdsPage(ctx context.Context) (*page, error) {
	examples, err := v.examples(ctx)
	if err != nil {
		return nil, err
	}
	data := crdsView{releaseView: v, Items: v.CRDItems()}
	for _, e := range examples {
		if i := slices.IndexFunc(data.Items, func(item crdItem) bool { return e.isOf(item.CRD) }); i >= 0 {
			data.Items[i].Examples = append(data.Items[i].Examples, e.text)
		} else {
			data.Others = append(data.Others, e.text)
		}
	}
	return v.tabbed("crds", "CRDs", data), nil
}

// A crdReference is the schemas of one CRD, by API version.
type crdReference struct {
	releaseView
	CRD  *model.CRD
	file []byte
}

// crdView is one page of a reference.
type crdView struct {
	*crdReference
	APIVersion           model.CRDVersion
	APIVersions          []choice
	Description, Problem string
	// Within is the field that this part is about, if it is not the first.
	Within   choice
	Fields   template.HTML
	Download string
	Examples []string
}

// CRDFile returns where the API serves the file that holds one of a release's CRDs.
func CRDFile(release *model.Release, crd *model.CRD) model.File {
	name := segment(crd.Name)
	if slices.ContainsFunc(release.CRDs, func(other model.CRD) bool { return other.File == crd.File && other.Name != crd.Name }) {
		name = "crds"
	}
	return model.File{Digest: crd.File, Path: model.FilePath(crd.File, name+".yaml")}
}

// apiVersions starts with the storage version, and is never empty.
func (c *crdReference) apiVersions() []model.CRDVersion {
	versions := slices.Clone(c.CRD.Versions)
	if len(versions) == 0 {
		return make([]model.CRDVersion, 1)
	}
	if i := slices.IndexFunc(versions, func(v model.CRDVersion) bool { return v.Storage }); i > 0 {
		versions[0], versions[i] = versions[i], versions[0]
	}
	return versions
}

func (c *crdReference) schemaOf(apiVersion string) *schema {
	node, err := c.Schemas.Schema(c.file, c.CRD.Name, apiVersion)
	s := readSchema(node, node)
	if err != nil {
		s.problem = err.Error()
	}
	for _, f := range s.parts[0].children {
		if f.name == "apiVersion" || f.name == "kind" { // the same words in every CRD
			f.description = ""
		}
	}
	return s
}

// partPath keeps the pages of a reference side by side, so that they can link to each other by name.
func (c *crdReference) partPath(apiVersion string, part int) string {
	path := c.crdPath(c.CRD)
	if part > 0 || apiVersion != c.apiVersions()[0].Name {
		path += partSeparator + segment(apiVersion)
	}
	if part > 0 {
		path += partSeparator + strconv.Itoa(part)
	}
	return path
}

// JSONSchemaPath leads to the schema for editors, if the hub serves one.
func (c crdView) JSONSchemaPath() string {
	if c.static || !c.APIVersion.Served || c.Fields == "" {
		return ""
	}
	return c.Package.Ref.SchemaPath(c.Release.Version, c.CRD, c.APIVersion.Name)
}

const partSeparator = "~"

func (c *crdReference) partPage(version model.CRDVersion, s *schema, part int, examples []string) *page {
	sibling := links{root: "./", static: c.static}
	data := crdView{
		crdReference: c, APIVersion: version, Problem: s.problem,
		Description: unwrap(s.parts[part].description), Download: CRDFile(&c.Release.Release, c.CRD).Path, Examples: examples,
		Fields: s.html(part, func(part int) string {
			path := c.partPath(version.Name, part)
			return sibling.page(path[strings.LastIndexByte(path, '/'):])
		}),
	}
	if root := s.parts[part]; part > 0 {
		data.Within = choice{Label: root.path(), Path: c.partPath(version.Name, root.shownOn())}
	}
	for _, other := range c.CRD.Versions {
		data.APIVersions = append(data.APIVersions, choice{Label: other.Name, Path: c.partPath(other.Name, 0), Current: other.Name == version.Name})
	}
	return c.page("crd", c.CRD.Kind+" "+version.Name+" · "+c.Operator.DisplayName, c.partPath(version.Name, part), data)
}

func (s *Site) serveCRD(r *http.Request) (*page, error) {
	v, err := s.findRelease(r, tabCRDs)
	if err != nil {
		return nil, err
	}
	name, rest, _ := strings.Cut(chi.URLParam(r, "crd"), partSeparator)
	versionName, partName, _ := strings.Cut(rest, partSeparator)
	i := slices.IndexFunc(v.Release.CRDs, func(crd model.CRD) bool { return segment(crd.Name) == name && crd.File != "" })
	if i < 0 {
		return nil, model.Errorf(model.ErrNotFound, "version %s ships no CRD named %q", v.Release.Version, name)
	}
	crd := &v.Release.CRDs[i]
	file, err := s.catalog.File(r.Context(), crd.File)
	if err != nil {
		return nil, err
	}
	c := &crdReference{v, crd, file}
	versions := c.apiVersions()
	if i = slices.IndexFunc(versions, func(v model.CRDVersion) bool { return versionName == "" || segment(v.Name) == versionName }); i < 0 {
		return nil, model.Errorf(model.ErrNotFound, "the CRD %s has no version %q", crd.Name, versionName)
	}
	schema := c.schemaOf(versions[i].Name)
	part, err := strconv.Atoi(cmp.Or(partName, "0"))
	if err != nil || part < 0 || part >= len(schema.parts) {
		return nil, errNoPage
	}
	examples, err := v.examples(r.Context())
	if err != nil {
		return nil, err
	}
	var shown []string
	for _, e := range examples {
		if part == 0 && e.isOf(crd) {
			shown = append(shown, e.text)
		}
	}
	return c.partPage(versions[i], schema, part, shown), nil
}
