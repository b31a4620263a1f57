// Package validate holds an OLM bundle to the operator-framework's validators,
// and to the rules that OLM itself applies only when it installs one.
package validate

import (
	"cmp"
	"runtime"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/manifests"
	"github.com/operator-framework/api/pkg/validation"
	verrors "github.com/operator-framework/api/pkg/validation/errors"
	validators "github.com/operator-framework/api/pkg/validation/interfaces"
	"golang.org/x/sync/errgroup"

	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/format/olm"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
)

var (
	// required are those whose errors make operator-sdk bundle validate fail.
	required = validators.Validators{validation.ClusterServiceVersionValidator, validation.BundleValidator}
	// advised are those of a public listing, which OLM does not need.
	advised = validators.Validators{validation.OperatorHubV2Validator, validation.StandardCapabilitiesValidator, validation.StandardCategoriesValidator}
)

// A File is one of those in a bundle's manifests folder.
type File struct {
	Path string // where problems point
	Data []byte
}

// A Validator remembers each file that it has checked, since most recur from
// version to version. Its zero value is ready for use, also concurrently.
type Validator struct {
	checked source.Memo[model.Digest, *checkedFile]
}

// Bundle returns the problems of the bundle with the given manifests. What
// keeps OLM from installing it is an error; the rest are warnings.
func (v *Validator) Bundle(packageName string, files []File) []model.Problem {
	checked := v.checkFiles(files)
	bundle := &manifests.Bundle{Package: packageName}
	var (
		problems []model.Problem
		csv      manifest.Object
	)
	for i, c := range checked {
		for _, p := range c.problems {
			p.Path = files[i].Path
			problems = append(problems, p)
		}
		if c.unreadable {
			continue
		}
		if c.addTo(bundle); c.csv != nil {
			csv = c.object
			csv.Path = files[i].Path
		}
	}
	// With a file missing, the rest would be blamed for its absence.
	if bundle.CSV == nil || slices.ContainsFunc(checked, func(c *checkedFile) bool { return c.unreadable }) {
		return problems
	}
	if len(bundle.CSV.Spec.Icon) == 0 {
		bundle.CSV.Spec.Icon = nil // the validators take the first of any list
	}
	ofCSV := slices.Concat(
		explain(csv, required.Validate(bundle.CSV, bundle)),
		model.AsWarnings(explain(csv, advised.Validate(bundle))),
		checkInstall(csv, bundle.CSV),
		checkWords(csv, bundle.CSV.Spec),
	)
	slices.SortStableFunc(ofCSV, func(a, b model.Problem) int { return cmp.Or(a.Line-b.Line, strings.Compare(a.Message, b.Message)) })
	return append(problems, slices.CompactFunc(ofCSV, func(a, b model.Problem) bool { return a.Message == b.Message })...)
}

func (v *Validator) checkFiles(files []File) []*checkedFile {
	checked := make([]*checkedFile, len(files))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, f := range files {
		group.Go(func() (err error) {
			// A CSV is seldom seen twice, and the validators change it.
			if olm.MayHoldCSV(f.Data) {
				checked[i] = checkFile(f.Data)
				return nil
			}
			checked[i], err = v.checked.Get(model.DigestOf(f.Data), func() (*checkedFile, error) { return checkFile(f.Data), nil })
			return err
		})
	}
	_ = group.Wait() // what is wrong with a file is among its problems
	return checked
}

func findings(results []verrors.ManifestResult) (all []verrors.Error) {
	for _, result := range results {
		all = slices.Concat(all, result.Errors, result.Warnings)
	}
	return all
}
