version: "2"

linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, nolintlint, unconvert, unparam]
  settings:
    depguard:
      rules:
        core:
          files: ["${base-path}/core/**"]
          deny:
            - { pkg: glrs/cmd, desc: imports point from cmd to extapi to core }
            - { pkg: glrs/extapi, desc: imports point from cmd to extapi to core }
            - { pkg: glrs/runtime, desc: core knows no JavaScript }
            - { pkg: github.com/dop251, desc: core knows no JavaScript }
            - { pkg: charm.land/bubble, desc: core knows no terminal }
            - { pkg: charm.land/lipgloss, desc: core knows no terminal }
        runtime:
          files: ["${base-path}/runtime/**"]
          deny:
            - { pkg: glrs/cmd, desc: the runtime knows nothing of agents }
            - { pkg: glrs/core, desc: the runtime knows nothing of agents }
            - { pkg: glrs/extapi, desc: the runtime knows nothing of agents }
        extapi:
          files: ["${base-path}/extapi/**"]
          deny:
            - { pkg: glrs/cmd, desc: imports point from cmd to extapi }
        ui:
          files: ["${base-path}/extapi/ui/**"]
          deny:
            - { pkg: glrs/runtime, desc: what surfaces share with the host is plain data }
            - { pkg: github.com/dop251, desc: what surfaces share with the host is plain data }
        surfaces:
          files: ["${base-path}/cmd/**"]
          deny:
            - { pkg: github.com/dop251, desc: surfaces reach JavaScript only through the host }
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]
