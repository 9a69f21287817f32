# How these files were read. Correct any line that is wrong, and give this file to any notebook:
#     omicslib run 40 -f cohort.yaml
# A value is obeyed, and an empty one is guessed. A setting behind # follows from the others; remove the # to change it.
expression: ''
normals: ''
clinical: ''
samples: ''
probes: ''
scale: auto  # What the matrix holds: auto, log, counts, linear or normalised
batch: ''  # An annotation to correct expression for
settings:
  patient_column: ''  # The column that names each sample's patient
  sample_type_column: ''  # The column that tells tumours from normal tissue, or "none"
  normal_code: ''  # The value in it that means normal tissue
  exclude_column: ''  # The column that marks the samples to leave out, or "none"; `qc=fail` names the value too
  technical_columns: ''  # Annotations that describe how the samples were handled, such as a batch
  biological_columns: ''  # Annotations that describe the patients or their tumours
