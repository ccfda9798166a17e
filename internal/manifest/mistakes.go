package manifest

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/api/resource"
)

var (
	resourcePath = regexp.MustCompile(`\.resources\.(requests|limits)\.[^.]+$`)
	bytesPath    = regexp.MustCompile(`\.resources\.(requests|limits)\.(memory|ephemeral-storage)$`)
	sizePath     = regexp.MustCompile(`(\.storage\.size|\.volumes\[\d+\]\.size|\.autoGrow\.limit)$`)
)

// findCommonMistakes returns an error for each value that the API server accepts with a meaning that nobody intends, or
// rejects without saying what to write.
func findCommonMistakes(object map[string]any) []error {
	var mistakes []error
	var visit func(path string, value any)
	visit = func(path string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for _, name := range slices.Sorted(maps.Keys(value)) {
				if name != "podTemplate" { // It is checked as a pod's template.
					visit(path+"."+name, value[name])
				}
			}
		case []any:
			for i, item := range value {
				visit(fmt.Sprintf("%s[%d]", path, i), item)
			}
		default:
			if advice := describeMistake(path, value); advice != "" {
				mistakes = append(mistakes, fmt.Errorf("%s: %s", path, advice))
			}
		}
	}
	visit("spec", object["spec"])
	return mistakes
}

func describeMistake(path string, value any) string {
	if value == nil && path == "spec.database" {
		return "it has no value, which means no database: write database: {} for one, or remove the line"
	}
	if number, isFloat := value.(float64); isFloat && number != float64(int64(number)) {
		text := strconv.FormatFloat(number, 'f', -1, 64)
		switch {
		case bytesPath.MatchString(path) || sizePath.MatchString(path):
			return fmt.Sprintf("%s needs a unit: write %[1]sGi", text)
		case resourcePath.MatchString(path):
			return fmt.Sprintf("a fraction needs quotes: write %q or %s", text, new(resource.MustParse(text)))
		}
	}
	if !bytesPath.MatchString(path) {
		return ""
	}
	text := fmt.Sprint(value)
	amount, err := resource.ParseQuantity(text)
	switch {
	case err != nil || amount.IsZero() || amount.Value() >= 1<<20:
		return ""
	case text[len(text)-1] == 'm':
		return fmt.Sprintf("%s counts thousandths of a byte: write %sMi", text, text[:len(text)-1])
	}
	return fmt.Sprintf("%s is less than a mebibyte: write a unit, as in 512Mi", text)
}
