package rosa

import (
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/tf"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/aws"
)

const (
	configFile = "rhcs_oidc.tf"
	issuerFile = "aws_oidc.tf"
)

// issuer is what the operator roles trust. Its host is its URL without the scheme.
type issuer struct{ configID, host, providerARN tf.Expr }

func (w *writer) oidc(installer tf.Expr, installerReady *tf.Block) issuer {
	o, file := w.spec.Roles.OIDC, w.File(configFile)
	provider := export.Find(w.subject, aws.Provider{}, nil)
	var trusted issuer
	var thumbprint tf.Expr
	switch {
	case o.ID != "" && w.anew:
		w.Note("roles.oidc.id: rhcs cannot look a config up, so its issuer is a variable, and its IAM provider must exist: rosa create oidc-provider --oidc-config-id " + o.ID)
		url := w.Variable(tf.Variable{Name: "oidc_issuer_url", Description: "The issuer of the OIDC config " + o.ID + ". To list them: rosa list oidc-config",
			Pattern: "^https://", Rule: "The issuer must be an https URL."})
		trusted = issuer{configID: tf.String(o.ID), host: file.Local("oidc_host", tf.Code(`trimprefix(%s, "https://")`, url))}
	case o.ID != "":
		trusted = issuer{configID: tf.String(o.ID), host: file.Local("oidc_host", tf.String(strings.TrimPrefix(provider.In.Issuer, "https://")))}
	default:
		config := file.Resource("rhcs_rosa_oidc_config", "this").Set("managed", tf.Bool(o.Type == spec.Managed)).Import(provider.Exists, provider.In.ConfigID)
		if o.Type == spec.Unmanaged {
			w.ownIssuer(config)
			config.Set("installer_role_arn", installer).After(installerReady)
		}
		trusted = issuer{configID: config.Ref("id"), host: file.Local("oidc_host", config.Ref("oidc_endpoint_url"))}
		thumbprint = file.Local("oidc_thumbprint", config.Ref("thumbprint"))
	}
	url := tf.Text(`"https://"`, trusted.host)
	if provider.Foreign() || o.ID != "" && w.anew {
		trusted.providerARN = w.File(issuerFile).Data("aws_iam_openid_connect_provider", "this").Set("url", url).Ref("arn")
		return trusted
	}
	trusted.providerARN = w.File(issuerFile).Resource("aws_iam_openid_connect_provider", "this").Set("url", url).
		Set("client_id_list", `["openshift", "sts.amazonaws.com"]`).Set("thumbprint_list", tf.List(thumbprint)).Set("tags", w.tags(redHatManaged)).
		Import(provider.Exists, provider.In.ARN).Ref("arn")
	return trusted
}

// issuerInput is what an issuer in the user's bucket is made from. One that exists has only its two names.
type issuerInput struct{ bucket, secretName, key, discovery, keySet tf.Expr }

func (w *writer) newIssuerInput() issuerInput {
	w.Note("roles.oidc.type: the issuer's private key will be in Terraform's state, so keep that secret.")
	file, prefix := w.File(configFile), strings.TrimRight(w.spec.Name[:min(len(w.spec.Name), 15)], "-")
	const shortestPrefix = 3
	input := file.Resource("rhcs_rosa_oidc_config_input", "this").Set("region", tf.String(w.spec.Region)).
		Set("prefix", tf.If(len(prefix) >= shortestPrefix, tf.String(prefix)))
	local := func(attribute tf.Expr) tf.Expr { return file.Local("oidc_"+string(attribute), input.Ref(attribute)) }
	return issuerInput{local("bucket_name"), local("private_key_secret_name"), local("private_key"), local("discovery_doc"), local("jwks")}
}

func (w *writer) ownIssuer(config *tf.Block) {
	file := w.File(issuerFile)
	name, key := export.Find(w.subject, aws.Bucket{}, nil).In.Bucket, export.Find(w.subject, aws.SigningKey{}, nil)
	in := issuerInput{bucket: tf.String(name), secretName: tf.String(key.In.Name)}
	if w.anew {
		in = w.newIssuerInput()
	} else {
		w.Note("roles.oidc.type: the issuer's key and its two documents stay where they are. The module takes over their secret and their objects, but not their content, so it cannot make them again.")
	}

	bucket := file.Resource("aws_s3_bucket", "oidc").Set("bucket", in.bucket).Set("tags", w.tags(redHatManaged)).Import(!w.anew, name)
	access := file.Resource("aws_s3_bucket_public_access_block", "oidc").Set("bucket", bucket.Ref("id")).
		Set("block_public_acls", "true").Set("ignore_public_acls", "true").Set("block_public_policy", "false").Set("restrict_public_buckets", "false").
		Import(!w.anew, name)
	config.After(file.Resource("aws_s3_bucket_policy", "oidc").Comment("STS reads the issuer's documents without credentials.").Set("bucket", bucket.Ref("id")).
		Set("policy", policyDocument(tf.Key("Sid", `"AllowReadPublicAccess"`), tf.Key("Principal", `"*"`), tf.Key("Action", `["s3:GetObject"]`),
			tf.Key("Resource", tf.List(tf.Text(bucket.Ref("arn"), `"/*"`))))).After(access).Import(!w.anew, name))
	object := func(label, objectKey string, content tf.Expr) {
		config.After(file.Resource("aws_s3_object", label).Set("bucket", bucket.Ref("id")).Set("key", tf.String(objectKey)).Set("content", content).
			Set("tags", tf.Object(redHatManaged)).Import(!w.anew, name+"/"+objectKey))
	}
	object("oidc_discovery", aws.DiscoveryKey, in.discovery)
	object("oidc_keys", aws.KeySetKey, in.keySet)

	secret := file.Resource("aws_secretsmanager_secret", "oidc").Set("name", in.secretName).Set("description", tf.Text(`"Secret for "`, in.secretName)).
		Set("tags", w.tags(redHatManaged)).Import(key.Exists, key.Out.ARN)
	if w.anew {
		config.After(file.Resource("aws_secretsmanager_secret_version", "oidc").Set("secret_id", secret.Ref("id")).Set("secret_string", in.key))
	}
	config.Set("issuer_url", tf.Text(`"https://"`, bucket.Ref("bucket"), tf.String(".s3."+w.spec.Region+".amazonaws.com"))).Set("secret_arn", secret.Ref("arn"))
}
