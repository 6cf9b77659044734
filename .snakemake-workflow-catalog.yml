usage:
  mandatory-flags:
    desc: None are needed.
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true
