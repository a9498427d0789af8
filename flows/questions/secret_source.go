package questions

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/internal/slice"
)

// The answers to the question of where a secret comes from.
const (
	fromKeyboard  = "typed"
	fromEnv       = "env"
	fromFile      = "file"
	fromAWSSecret = "awsSecret"
	fromKeyVault  = "keyVault"
	generated     = "generated"
)

// secretQuestions ask where a secret comes from, and then for the secret, or for the variable, file or vault that contains it.
func secretQuestions(q *Question) []*Question {
	asked, origin, variable, file := q.when, originQuestion(q), variableQuestion(q), fileQuestion(q)
	aws, azure, key := vaultQuestions(q)
	comesFrom := func(answers ...string) condition {
		return both(asked, func(*Interview) bool { return slices.Contains(answers, origin.Value()) })
	}
	origin.when, q.when, variable.when, file.when = asked, comesFrom(fromKeyboard), comesFrom(fromEnv), comesFrom(fromFile)
	aws.when, azure.when, key.when = comesFrom(fromAWSSecret), comesFrom(fromKeyVault), comesFrom(fromAWSSecret, fromKeyVault)

	reference := func(s source) spec.Secret { return s.secret(q.locate(q.path)) }
	origin.from = func(s source) string {
		r := reference(s)
		return cmp.Or(textIf(r.Env != "", fromEnv), textIf(r.File != "", fromFile),
			textIf(r.AWSSecret != "", fromAWSSecret), textIf(r.KeyVault != "", fromKeyVault))
	}
	variable.from = func(s source) string { return reference(s).Env }
	file.from = func(s source) string { return reference(s).File }
	aws.from = func(s source) string { return reference(s).AWSSecret }
	azure.from = func(s source) string { return reference(s).KeyVault }
	key.from = func(s source) string { return reference(s).Key }

	q.was, q.summary = "", "secret %s"
	q.set = func(s *spec.Spec, value string) *spec.Problem {
		q.in(s).SetSecret(spec.Secret{File: value})
		return nil
	}
	return []*Question{origin, typedSecret(q), variable, file, aws, azure, key}
}

func originQuestion(secret *Question) *Question {
	noun := strings.ToLower(secret.Label)
	q := &Question{
		Key: secret.Key + "Source", path: secret.path + "Source", Kind: One, Label: "Secret source",
		Advanced: secret.Advanced || secret.usuallyTyped, hint: "Where the " + noun + " comes from.",
		detail: "Type the secret now, or name an environment variable, a file or a vault that each apply reads. " +
			"Use a variable or a vault if the spec goes into Git.",
	}
	options := []Option{
		{Value: fromKeyboard, Label: "Typed here", Summary: noun + " typed", Note: "Masked, and saved in the state directory"},
		{Value: fromEnv, Label: "A variable", Summary: noun + " from a variable", Note: "Read from the environment when it is needed"},
		{Value: fromFile, Label: "A file", Summary: noun + " from a file", Note: "Read from your file when it is needed"},
		{Value: fromAWSSecret, Label: "AWS Secrets Manager", Summary: noun + " from Secrets Manager", Note: "Read with your AWS sign-in"},
		{Value: fromKeyVault, Label: "Azure Key Vault", Summary: noun + " from Key Vault", Note: "Read with your Azure sign-in"},
	}
	if secret.generated {
		q.Label = secret.Label + " source"
	}
	switch {
	case secret.exists:
		current := cmp.Or(secret.was, textIf(secret.generated, "Generated"), "Not set")
		options = slices.Insert(options, 0, Option{Value: unchanged, Label: "Unchanged", Note: current})
		q.was, q.otherPaths, q.Advanced = unchanged, []string{secret.path}, q.Advanced || secret.was == "" && !secret.generated
	case secret.generated:
		options = slices.Insert(options, 0, Option{Value: generated, Label: "Generated", Note: "shiftwiz credentials prints it"})
	}
	q.options = func(iv *Interview) []Option {
		return slice.Filter(options, func(o Option) bool { return online(iv) || o.Value != fromKeyboard })
	}
	return q
}

var upperCaseName = regexp.MustCompile(`^[A-Z_][A-Z0-9_]*$`)

// isVariable tells a variable's name from a secret that was pasted instead, which can be just as valid a name.
func isVariable(name string) bool {
	_, set := os.LookupEnv(name)
	return set || upperCaseName.MatchString(name)
}

// suggestedVariable is numbered if an earlier entry has the same kind of secret, so that no two share a variable by default.
func suggestedVariable(secret *Question) string {
	sameKey := slice.Filter(secret.iv.Questions(), func(q *Question) bool { return q.field == secret.field })
	entries := slices.Compact(slice.Map(sameKey, func(q *Question) *entry { return q.entry }))
	if at := slices.Index(entries, secret.entry); at > 0 {
		return secret.variable + "_" + strconv.Itoa(at+1)
	}
	return secret.variable
}

func variableQuestion(secret *Question) *Question {
	return &Question{
		Key: secret.Key + ".env", path: secret.path + ".env", otherPaths: []string{secret.path}, Label: "Variable",
		Advanced: secret.Advanced, summary: "$%s", suggests: true, hint: "Its name, not its value.",
		suggest:     func(*Interview) string { return suggestedVariable(secret) },
		offlineHint: "The name of the variable that will contain the " + strings.ToLower(secret.Label) + ".",
		detail:      "Each plan and apply reads the secret from this environment variable. The spec contains only the name.",
		forDraft:    func(value string) string { return textIf(isVariable(strings.TrimSpace(value)), value) },
		set: func(s *spec.Spec, value string) *spec.Problem {
			if !isVariable(value) {
				secret.in(s).SetSecret(spec.Secret{Env: secret.variable})
				return problem("is not the name of a variable that is set", "enter only the name, without $ or the value")
			}
			return secret.in(s).SetText("$" + value)
		},
	}
}

func fileQuestion(secret *Question) *Question {
	return &Question{
		Key: secret.Key + ".file", path: secret.path + ".file", otherPaths: []string{secret.path}, Label: "File",
		Advanced: secret.Advanced, summary: "from %s", nonEmpty: true, forDraft: secretFile, hint: "Its path, not its content.",
		detail: "Each plan and apply reads the secret from this file. The spec contains only the path.",
		set: func(s *spec.Spec, value string) *spec.Problem {
			path := secretFile(value)
			secret.in(s).SetSecret(spec.Secret{File: cmp.Or(path, secretGiven)})
			// An export may be applied on another machine, which has the file.
			switch {
			case online(secret.iv) && !isFile(path):
				return problem("is not the path of a file that exists", "save the secret in a file, and enter the file's path")
			case path == "":
				return problem("could be the secret itself", "for a file that does not exist here, start its path with /, ./ or ~/")
			default:
				return nil
			}
		},
	}
}
