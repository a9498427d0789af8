version: "2"
run:
  build-tags: [conformance]
  timeout: 30m
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - lll
    - misspell
    - nilerr
    - noctx
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    lll:
      line-length: 140
      tab-width: 4
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        # A pattern that ends in /** covers sub-packages, and so does a pkg that does not end in $.
        no-sdk:
          files:
            - "**/ui/**"
            - "**/flows/spec/**"
            - "**/flows/catalog/**"
            - "**/flows/outline/**"
            - "**/flows/questions/**"
            - "**/provision/*.go"
            - "**/provision/textfile/**"
            - "**/state/**"
          deny:
            - {pkg: github.com/aws, desc: cloud SDKs belong to the packages under provision}
            - {pkg: github.com/openshift-online, desc: cloud SDKs belong to the packages under provision}
            - {pkg: github.com/Azure, desc: cloud SDKs belong to the packages under provision}
            - {pkg: github.com/shiftwiz/shiftwiz/provision/, desc: this layer must not depend on a cloud}
            - {pkg: github.com/shiftwiz/shiftwiz/flows/ocm, desc: this layer must not depend on a product}
            - {pkg: github.com/shiftwiz/shiftwiz/flows/aro, desc: this layer must not depend on a product}
            - {pkg: github.com/shiftwiz/shiftwiz/flows/ingress, desc: it would bring client-go into this layer}
        no-kubernetes:
          files:
            - "**/ui/**"
            - "**/flows/catalog/**"
            - "**/flows/questions/**"
            - "**/provision/*.go"
            - "**/provision/textfile/**"
            - "**/state/**"
          deny:
            - {pkg: k8s.io, desc: Kubernetes libraries belong to provision/kube}
        spec-only-parses-selectors:
          files: ["**/flows/spec/**"]
          list-mode: lax
          allow: [k8s.io/apimachinery/pkg/labels$, k8s.io/apimachinery/pkg/selection$]
          deny:
            - {pkg: k8s.io, desc: a spec needs only the syntax of selectors}
        products-ask-no-questions:
          files: ["**/flows/ocm/**", "**/flows/aro/**"]
          deny:
            - {pkg: github.com/shiftwiz/shiftwiz/flows/questions, desc: a product lists its choices through flows/catalog}
        no-ui:
          files: ["**/flows/**", "**/provision/**", "**/state/**"]
          deny:
            - {pkg: charm.land, desc: only ui and cmd draw on the terminal}
            - {pkg: github.com/shiftwiz/shiftwiz/ui, desc: data moves from flows and provision to ui}
        no-flows:
          files: ["**/provision/**", "!$test"]
          deny:
            - {pkg: github.com/shiftwiz/shiftwiz/flows, desc: flows build on provision}
        state-stands-alone:
          files: ["**/state/*.go", "!$test"]
          deny:
            - {pkg: github.com/shiftwiz/shiftwiz, desc: state imports no other package of the project}
        sandbox-is-chosen-in-cmd:
          files: ["$all", "!$test", "!**/cmd/**", "!**/provision/sandbox/**"]
          deny:
            - {pkg: github.com/shiftwiz/shiftwiz/provision/sandbox, desc: only cmd may import the sandbox}
        sandbox-shares-no-client-code:
          files: ["**/provision/sandbox/**"]
          deny:
            - {pkg: github.com/shiftwiz/shiftwiz/provision$, desc: a simulator that shares client code repeats its mistakes}
            - {pkg: github.com/shiftwiz/shiftwiz/provision/aws, desc: a simulator that shares client code repeats its mistakes}
            - {pkg: github.com/shiftwiz/shiftwiz/provision/ocm, desc: a simulator that shares client code repeats its mistakes}
            - {pkg: github.com/shiftwiz/shiftwiz/provision/azure, desc: a simulator that shares client code repeats its mistakes}
            - {pkg: github.com/shiftwiz/shiftwiz/provision/kube, desc: a simulator that shares client code repeats its mistakes}
  exclusions:
    rules:
      # A comment on an exported method usually only repeats its name.
      - linters: [revive]
        text: "exported: (comment on )?exported method "
      # These names are aliases of the engine's exported types.
      - path: provision/(aws|azure|kube|ocm)/
        text: "unexported-return: .*Seen,"
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
