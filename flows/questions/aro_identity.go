package questions

import (
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

const (
	principalSource Key = "principalSource"
	clientSecret    Key = "azure.servicePrincipal.clientSecret"

	// pastedJSON is all that is kept of a pull secret that was pasted in place of its path.
	pastedJSON = "{"
)

func identityPage() *Page {
	own := is(principalSource, isExisting)
	// Not AZURE_CLIENT_SECRET, which holds the caller's own.
	secret := secretPlace{func(s *spec.Spec) *spec.Secret { return &s.Azure.ServicePrincipal.ClientSecret }, "ARO_CLIENT_SECRET"}
	return &Page{ID: "identity", Name: "Identity", Title: "Service principal and pull secret", products: onAzure, Questions: []*Question{
		{
			Key: principalSource, Kind: One, Label: "Service principal", paths: []string{"azure.servicePrincipal"},
			Help: "The identity with which the cluster acts in Azure.",
			options: fixed(
				Option{Value: isNew, Label: "Make one for me", brief: "new service principal", Note: "Removed with the cluster"},
				Option{Value: isExisting, Label: "Use my own", brief: "own service principal", Note: "You give its client id and secret"},
			),
		},
		{
			Key: "azure.servicePrincipal.clientID", Label: "Client id", when: own, Help: "The application's id, a GUID.",
			// An id and its secret are easily swapped.
			stored: func(value string) string {
				if strings.Trim(value, "0123456789abcdefABCDEF- ") != "" {
					return ""
				}
				return value
			},
			set: text(func(s *spec.Spec) *string { return &s.Azure.ServicePrincipal.ClientID }),
		},
		secret.typedQuestion(clientSecret, "Client secret", both(online, own)),
		secret.variableQuestion(clientSecret, "Client secret", both(offline, own)),
		{
			Key: "azure.pullSecret", Label: "Pull secret file", brief: "pull secret %s",
			Help: "The path of the file from console.redhat.com/openshift/install/pull-secret. Without one, the cluster lacks Red Hat's operators and samples.",
			sift: func(value string) string {
				if strings.ContainsAny(value, `{"`) {
					return pastedJSON
				}
				return value
			},
			// A draft may be opened from another folder.
			stored: func(value string) string {
				if value == pastedJSON {
					return ""
				}
				return fileAt(value).File
			},
			set: func(s *spec.Spec, value string) *spec.Problem {
				if value == pastedJSON {
					return &spec.Problem{Message: "that is the secret itself, so it was not kept", Fix: "save it in a file, and give that file's path"}
				}
				s.Azure.PullSecret = fileAt(value)
				return nil
			},
		},
	}}
}

func fileAt(path string) spec.Secret { return spec.Secret{File: strings.TrimSpace(path)}.From(".") }
