package rhcs

import (
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/tf"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/aws"
)

// issuer is what the operator roles trust. Its host is its URL without the scheme.
type issuer struct{ configID, host, providerARN tf.Expr }

func (w *writer) oidc(installer tf.Expr, installerReady *tf.Block) issuer {
	o, file, provider := w.Spec.Roles.OIDC, w.File(configFile), export.Find(w.Subject, aws.Provider{}, nil)
	trusted := issuer{configID: tf.String(o.ID)}
	var thumbprint tf.Expr
	switch {
	case o.ID != "" && w.IsNew():
		w.Note("roles.oidc.id: rhcs cannot look up an OIDC config, so its issuer is a variable. Its IAM provider must exist. "+
			"To create one, run: rosa create oidc-provider --oidc-config-id %s", o.ID)
		url := w.Variable(tf.Variable{Name: "oidc_issuer_url", Pattern: "^https://", Rule: "The issuer must be an https URL.",
			Description: "The issuer of the OIDC config " + o.ID + ". To find it, run: rosa list oidc-config"})
		trusted.host = file.Local("oidc_host", tf.Code(`trimprefix(%s, "https://")`, url))
	case o.ID != "":
		trusted.host = file.Local("oidc_host", tf.String(strings.TrimPrefix(provider.In.Issuer, "https://")))
	default:
		config := file.Resource("rhcs_rosa_oidc_config", "this").Set("managed", tf.Bool(o.Type == spec.Managed))
		if config.ImportIf(provider.Exists, provider.In.ConfigID); o.Type == spec.Unmanaged {
			w.ownIssuer(config)
			config.Set("installer_role_arn", installer).After(installerReady)
		}
		trusted = issuer{configID: config.Ref("id"), host: file.Local("oidc_host", config.Ref("oidc_endpoint_url"))}
		thumbprint = file.Local("oidc_thumbprint", config.Ref("thumbprint"))
	}
	url := tf.Text(`"https://"`, trusted.host)
	if provider.Foreign() || o.ID != "" && w.IsNew() {
		trusted.providerARN = w.File(issuerFile).Data("aws_iam_openid_connect_provider", "this").Set("url", url).Ref("arn")
		return trusted
	}
	trusted.providerARN = w.File(issuerFile).Resource("aws_iam_openid_connect_provider", "this").Set("url", url).
		Set("client_id_list", `["openshift", "sts.amazonaws.com"]`).Set("thumbprint_list", tf.List(thumbprint)).
		Set("tags", w.tags(redHatManaged())).ImportIf(provider.Exists, provider.In.ARN).Ref("arn")
	return trusted
}

// issuerInput is what an issuer in the user's bucket is created from. For an existing issuer, only the two names are known.
type issuerInput struct{ bucket, secretName, key, discovery, keySet tf.Expr }

func (w *writer) newIssuerInput() issuerInput {
	w.Note("roles.oidc.type: the issuer's private key will be in Terraform's state, so keep the state secret.")
	const shortestPrefix, longestPrefix = 3, 15
	file, prefix := w.File(configFile), strings.TrimRight(w.Spec.Name[:min(len(w.Spec.Name), longestPrefix)], "-")
	input := file.Resource("rhcs_rosa_oidc_config_input", "this").Text("region", w.Spec.Region).
		Set("prefix", tf.If(len(prefix) >= shortestPrefix, tf.String(prefix)))
	local := func(attribute tf.Expr) tf.Expr { return file.Local("oidc_"+string(attribute), input.Ref(attribute)) }
	return issuerInput{local("bucket_name"), local("private_key_secret_name"), local("private_key"), local("discovery_doc"), local("jwks")}
}

func (w *writer) ownIssuer(config *tf.Block) {
	file := w.File(issuerFile)
	name, key := export.Find(w.Subject, aws.Bucket{}, nil).In.Bucket, export.Find(w.Subject, aws.SigningKey{}, nil)
	in := issuerInput{bucket: tf.String(name), secretName: tf.String(key.In.Name)}
	if w.IsNew() {
		in = w.newIssuerInput()
	} else {
		w.Note("roles.oidc.type: the issuer's key and its two documents are unchanged. The module takes over the secret and " +
			"the S3 objects, but not their content, so it cannot recreate them.")
	}
	bucket := file.Resource("aws_s3_bucket", "oidc").Set("bucket", in.bucket).Set("tags", w.tags(redHatManaged())).Import(name)
	inBucket := func(kind, label string) *tf.Block { return file.Resource(kind, label).Set("bucket", bucket.Ref("id")) }
	access := inBucket("aws_s3_bucket_public_access_block", "oidc").Set("block_public_acls", "true").Set("ignore_public_acls", "true").
		Set("block_public_policy", "false").Set("restrict_public_buckets", "false").Import(name)
	publicRead := allow().Text("Sid", "AllowReadPublicAccess").Text("Principal", "*").Set("Action", `["s3:GetObject"]`).
		Set("Resource", tf.List(tf.Text(bucket.Ref("arn"), `"/*"`)))
	config.After(inBucket("aws_s3_bucket_policy", "oidc").Comment("STS reads the issuer's documents without credentials.").
		Set("policy", policyDocument(publicRead)).After(access).Import(name))
	object := func(label, objectKey string, content tf.Expr) *tf.Block {
		return inBucket("aws_s3_object", label).Text("key", objectKey).Set("content", content).
			Set("tags", redHatManaged().Object()).Import(name + "/" + objectKey)
	}
	config.After(object("oidc_discovery", aws.DiscoveryKey, in.discovery), object("oidc_keys", aws.KeySetKey, in.keySet))
	secret := file.Resource("aws_secretsmanager_secret", "oidc").Set("name", in.secretName).
		Set("description", tf.Text(`"Secret for "`, in.secretName)).Set("tags", w.tags(redHatManaged())).ImportIf(key.Exists, key.Out.ARN)
	if w.IsNew() {
		version := file.Resource("aws_secretsmanager_secret_version", "oidc")
		config.After(version.Set("secret_id", secret.Ref("id")).Set("secret_string", in.key))
	}
	config.Set("issuer_url", tf.Text(`"https://"`, bucket.Ref("bucket"), tf.String(".s3."+w.Spec.Region+".amazonaws.com"))).
		Set("secret_arn", secret.Ref("arn"))
}
