# The base, with one NVIDIA GPU for each model worker.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../base]
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: claimdesk-models}
      spec:
        # A rolling update would wait for a spare GPU.
        strategy: {type: Recreate}
        template:
          spec:
            tolerations: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]
            containers:
              - name: claimdesk
                env: [{name: CLAIMDESK_DEVICE, value: cuda}]
                resources:
                  limits: {nvidia.com/gpu: 1}
