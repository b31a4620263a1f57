package validate

import (
	"encoding/json"
	"errors"

	"github.com/operator-framework/api/pkg/encoding"
	"github.com/operator-framework/api/pkg/manifests"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/api/pkg/validation"
	v1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-api/pkg/apis/apiextensions/v1beta1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/format/olm"
	"example.com/hubd/internal/model"
)

// A checkedFile is what the checks of a whole bundle need of one file, and the
// problems, without a path, that it has by itself.
type checkedFile struct {
	object           manifest.Object
	size, compressed int64
	problems         []model.Problem
	unreadable       bool

	csv    *v1alpha1.ClusterServiceVersion
	crd    *v1.CustomResourceDefinition
	oldCRD *v1beta1.CustomResourceDefinition
}

func checkFile(data []byte) *checkedFile {
	c := &checkedFile{size: int64(len(data))}
	objects, problems := manifest.Skim("", data)
	if len(problems) == 0 && len(objects) == 0 {
		problems = []model.Problem{model.Problemf(model.CodeInvalidBundle, "", "the file holds no Kubernetes object").WithFix("move it out of manifests/")}
	}
	if len(problems) > 0 {
		return &checkedFile{problems: problems, unreadable: true}
	}
	c.object = objects[0]
	if len(objects) > 1 {
		c.problems = append(c.problems, problemAt(objects[1], "", "OLM reads only the first object of a file, and this is a second").WithFix("give each object its own file"))
	}
	if !Supported(c.object.Kind) {
		c.problems = append(c.problems, problemAt(c.object, "kind", "OLM cannot install the kind %s", c.object.Kind).WithFix("have the operator create it"))
	}
	packed, err := encoding.GzipBase64Encode(data)
	if c.compressed = int64(len(packed)); err == nil {
		err = c.decode(data)
	}
	if err != nil {
		c.problems, c.unreadable = append(c.problems, decodeProblem(c.object, err)), true
		return c
	}
	if c.csv != nil {
		c.checkQuoting()
	}
	c.problems = append(c.problems, explain(c.object, validation.ObjectValidator.Validate(c.unstructured()))...)
	for _, p := range explain(c.object, validation.CustomResourceDefinitionValidator.Validate(c.typedCRD())) {
		if c.oldCRD != nil { // it is held to the rules of v1, so it may be blamed for a default
			p = p.WithFix("move the CRD from v1beta1, which Kubernetes 1.22 removed, to v1")
		}
		c.problems = append(c.problems, p)
	}
	return c
}

// decode reads the file as the operator-framework does, which is not as the hub does.
func (c *checkedFile) decode(data []byte) error {
	switch o := c.object; {
	case o.Kind == olm.KindCSV:
		return yaml.Unmarshal(data, &c.csv)
	case o.Kind != manifest.KindCRD:
		return nil
	case o.APIVersion == v1.SchemeGroupVersion.String():
		return yaml.Unmarshal(data, &c.crd)
	case o.APIVersion == v1beta1.SchemeGroupVersion.String():
		return yaml.Unmarshal(data, &c.oldCRD)
	}
	return problemAt(c.object, "apiVersion", "%q is not a version of CRDs", c.object.APIVersion).WithFix("write %s", v1.SchemeGroupVersion)
}

// checkQuoting finds a number or a boolean in place of text. The validators take
// it as text, but a catalog hands OLM the CSV as JSON.
func (c *checkedFile) checkQuoting() {
	data, err := json.Marshal(c.object.Unstructured())
	if err == nil {
		err = json.Unmarshal(data, new(v1alpha1.ClusterServiceVersion))
	}
	if _, misfit := errors.AsType[*json.UnmarshalTypeError](err); misfit {
		c.problems = append(c.problems, decodeProblem(c.object, err).WithFix("put the value in quotes").AsWarning())
	}
}

func decodeProblem(o manifest.Object, err error) model.Problem {
	if p, ok := errors.AsType[model.Problem](err); ok {
		return p
	}
	if misfit, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return problemAt(o, misfit.Field, "%s: OLM expects %s, and finds %s", misfit.Field, misfit.Type.Kind(), misfit.Value)
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return problemAt(o, "", "OLM cannot read it: %v", err)
}

func (c *checkedFile) unstructured() *unstructured.Unstructured {
	// A validator prints to standard output if it cannot convert a CSV back.
	if c.csv != nil {
		if object, err := runtime.DefaultUnstructuredConverter.ToUnstructured(c.csv); err == nil {
			return &unstructured.Unstructured{Object: object}
		}
	}
	return &unstructured.Unstructured{Object: c.object.Unstructured()}
}

func (c *checkedFile) typedCRD() any {
	switch {
	case c.crd != nil:
		return c.crd
	case c.oldCRD != nil:
		return c.oldCRD
	}
	return nil
}

func (c *checkedFile) addTo(bundle *manifests.Bundle) {
	bundle.Size, bundle.CompressedSize = bundle.Size+c.size, bundle.CompressedSize+c.compressed
	bundle.Objects = append(bundle.Objects, c.unstructured())
	switch {
	case c.csv != nil:
		bundle.CSV, bundle.Name = c.csv, c.csv.Name
	case c.crd != nil:
		bundle.V1CRDs = append(bundle.V1CRDs, c.crd)
	case c.oldCRD != nil:
		bundle.V1beta1CRDs = append(bundle.V1beta1CRDs, c.oldCRD)
	}
}
