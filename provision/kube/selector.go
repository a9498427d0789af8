package kube

import (
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
)

// parseSelector returns nil for an empty string. The library's own converter rejects !=, which kubectl accepts.
func parseSelector(text string) (*metav1.LabelSelector, error) {
	terms, err := labels.ParseToRequirements(text)
	if err != nil || len(terms) == 0 {
		return nil, err
	}
	selector := &metav1.LabelSelector{MatchLabels: map[string]string{}}
	for _, t := range terms {
		operator, values := metav1.LabelSelectorOpIn, slices.Sorted(slices.Values(t.ValuesUnsorted()))
		switch t.Operator() {
		case selection.Equals, selection.DoubleEquals:
			selector.MatchLabels[t.Key()] = values[0]
			continue
		case selection.NotEquals, selection.NotIn:
			operator = metav1.LabelSelectorOpNotIn
		case selection.Exists:
			operator = metav1.LabelSelectorOpExists
		case selection.DoesNotExist:
			operator = metav1.LabelSelectorOpDoesNotExist
		}
		selector.MatchExpressions = append(selector.MatchExpressions,
			metav1.LabelSelectorRequirement{Key: t.Key(), Operator: operator, Values: values})
	}
	return selector, nil
}

// formatSelector returns the same text for selectors that differ only in order or notation.
func formatSelector(selector *metav1.LabelSelector) string {
	if selector == nil {
		return ""
	}
	terms := map[string]bool{}
	for key, value := range selector.MatchLabels {
		terms[key+"="+value] = true
	}
	for _, t := range selector.MatchExpressions {
		values := slices.Compact(slices.Sorted(slices.Values(t.Values)))
		switch {
		case t.Operator == metav1.LabelSelectorOpExists:
			terms[t.Key] = true
		case t.Operator == metav1.LabelSelectorOpDoesNotExist:
			terms["!"+t.Key] = true
		case t.Operator == metav1.LabelSelectorOpIn && len(values) == 1:
			terms[t.Key+"="+values[0]] = true
		default:
			terms[t.Key+" "+strings.ToLower(string(t.Operator))+" ("+strings.Join(values, ",")+")"] = true
		}
	}
	return strings.Join(slices.Sorted(maps.Keys(terms)), ",")
}
