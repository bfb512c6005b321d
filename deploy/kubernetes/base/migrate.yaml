# The other pods stop and restart until this has brought the schema to their version.
apiVersion: batch/v1
kind: Job
metadata: {name: claimdesk-migrate}
spec:
  # A finished Job cannot be changed, so it removes itself before the next upgrade.
  ttlSecondsAfterFinished: 300
  template:
    spec:
      restartPolicy: OnFailure
      containers:
        - name: claimdesk
          image: claimdesk-web
          args: [migrate]
          resources:
            requests: {cpu: 100m, memory: 256Mi}
