//go:build corpus

package crdschema

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	crdv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/runtime"

	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/format/yamldoc"
	"example.com/hubd/internal/testenv"
)

// apiServer returns a judge made of the API server's own code, without CEL.
func apiServer(t *testing.T, node *yamldoc.Node) func(resource Schema) error {
	var (
		external crdv1.JSONSchemaProps
		internal apiextensions.JSONSchemaProps
	)
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	text, err := json.Marshal(yamldoc.Value(node))
	check(err)
	check(json.Unmarshal(text, &external))
	check(apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(&external, &internal, nil))
	shape, err := structural.NewStructural(&internal)
	check(err)
	validator, _, err := validation.NewSchemaValidator(&internal)
	check(err)
	return func(resource Schema) error {
		resource = runtime.DeepCopyJSON(resource)
		if unknown := pruning.PruneWithOptions(resource, shape, true, structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}); len(unknown) > 0 {
			return fmt.Errorf("unknown fields %v", unknown)
		}
		defaulting.PruneNonNullableNullsWithoutDefaults(resource, shape)
		defaulting.Default(resource, shape)
		return slices.Concat(validation.ValidateCustomResource(nil, resource, validator),
			listtype.ValidateListSetsAndMaps(nil, shape, resource), objectmeta.Validate(t.Context(), nil, resource, shape, false)).ToAggregate()
	}
}

// spoil changes, adds or removes one field below object.
func spoil(random *rand.Rand, object Schema) {
	names := append(slices.Sorted(maps.Keys(object)), "madeUp")
	name := names[random.IntN(len(names))]
	inner := as[Schema](object[name])
	if list := as[[]any](object[name]); len(list) > 0 {
		inner = as[Schema](list[0])
	}
	switch values := []any{nil, "text", int64(-7), 0.5, true, Schema{}, []any{}}; {
	case inner != nil && random.IntN(4) > 0:
		spoil(random, inner)
	case random.IntN(4) == 0:
		delete(object, name)
	default:
		object[name] = values[random.IntN(len(values))]
	}
}

// unchecked matches the API server's refusals that a JSON Schema does not repeat,
// and its slip of taking a list for any string that has a format.
var unchecked = regexp.MustCompile(`must be of type (duration|byte|uri|hostname|email|cidr|uuid)|with format int|Duplicate value|\.(kind|apiVersion): Required|\.metadata|got array, want null or string <nil>`)

func TestSchemasJudgeRealExamplesAsTheAPIServerDoes(t *testing.T) {
	lastOf := map[string]string{}
	for _, row := range testenv.Truth(t, "olm-bundles.tsv") {
		lastOf[row["package"]] = filepath.Join(testenv.Corpus(t, "olm-bundles-1"), row["path"], "manifests", "*")
	}
	random, verdicts := rand.New(rand.NewPCG(1, 2)), map[bool]int{}
	for _, name := range slices.Sorted(maps.Keys(lastOf)) {
		crds, examples := readBundle(lastOf[name])
		for _, example := range examples {
			apiVersion, kind := as[string](example["apiVersion"]), as[string](example["kind"])
			crd := crds[filepath.Dir(apiVersion)+"/"+kind]
			node := manifest.SchemaOf(crd.Node, filepath.Base(apiVersion))
			if node == nil || as[Schema](example["spec"]) == nil {
				continue
			}
			ours, theirs := compile(t, Of(crd, apiVersion, kind)), apiServer(t, node)
			for round := range 20 {
				resource := runtime.DeepCopyJSON(example)
				if round > 0 {
					spoil(random, as[Schema](resource["spec"]))
				}
				got, want := ours.Validate(resource), theirs(resource)
				if verdicts[want == nil]++; (got == nil) != (want == nil) && !unchecked.MatchString(fmt.Sprintln(got, want)) {
					t.Errorf("%s %s: the schema says %v, and the API server %v", name, kind, got, want)
				}
			}
		}
	}
	if t.Log(verdicts); verdicts[true] < 1000 || verdicts[false] < 1000 {
		t.Error("too few resources were judged")
	}
}

// readBundle returns the CRDs of apiextensions v1 by group/Kind, and the CSV's examples.
func readBundle(glob string) (crds map[string]manifest.Object, examples []Schema) {
	crds = map[string]manifest.Object{}
	paths, _ := filepath.Glob(glob)
	for _, path := range paths {
		data, _ := os.ReadFile(path)
		objects, _ := manifest.Parse(path, data)
		for _, o := range objects {
			if o.APIVersion == "apiextensions.k8s.io/v1" {
				crds[yamldoc.Text(o.Node, "spec", "group")+"/"+yamldoc.Text(o.Node, "spec", "names", "kind")] = o
			}
			list, _ := yamldoc.ParseOne([]byte(yamldoc.Text(o.Node, "metadata", "annotations", "alm-examples")))
			for _, example := range yamldoc.Items(list) {
				examples = append(examples, as[Schema](yamldoc.Value(example)))
			}
		}
	}
	return crds, examples
}
