id: fsmr_trainer
label: Trainer
category: '[FSMR]'
flags: [python]

parameters:
- id: library
  label: Library
  dtype: file_save
  default: site.fsmr
- id: stream
  label: Stream Input
  dtype: bool
  default: 'True'
  options: ['True', 'False']
  option_labels: ['Yes', 'No']
- id: samp_rate
  label: Sample Rate
  dtype: real
  default: samp_rate
- id: center_freq
  label: Center Frequency
  dtype: real
  default: '0'
- id: name
  label: Label
  dtype: string
  default: doorbell
- id: button
  label: Teach Button
  dtype: raw
  default: 'False'
- id: head
  label: Head
  category: Model
  dtype: string
  default: knn
  options: [knn, prototype, svm, tree, forest, relation]
  hide: part
- id: backbone
  label: Backbone
  category: Model
  dtype: file_open
  default: ''
  hide: part
- id: runtime
  label: Runtime
  category: Model
  dtype: enum
  default: auto
  options: [auto, onnx, torch, cuda]
  hide: part

inputs:
- domain: stream
  dtype: complex
  hide: ${ not stream }
- domain: message
  id: teach
  optional: true
- domain: message
  id: forget
  optional: true
- domain: message
  id: pdus
  optional: true

outputs:
- domain: message
  id: reports
  optional: true

asserts:
- ${ len(library) > 0 }
- ${ samp_rate >= 0 }
- ${ name.strip() not in ('', 'noise', 'unknown') }

templates:
  imports: from gnuradio import fsmr
  make: |-
    fsmr.trainer(${library}, stream=${stream}, samp_rate=${samp_rate}, center_freq=${center_freq},
        head=${head}, backbone=${backbone}, runtime='${runtime}')
    self.${id}.set_button(${button}, ${name})
  callbacks:
  - set_samp_rate(${samp_rate})
  - set_center_freq(${center_freq})
  - set_button(${button}, ${name})

documentation: |-
  Teaches a signal while the flowgraph runs. Press the button, or send a label, and the next signal is stored under that label. Classifiers and monitors on the same library name it within a second, in this process or another.

  Input:
    in: complex samples. The tags rx_rate and rx_freq override the parameters.
    teach: a label, as a symbol or a (key . symbol) pair. Or a dictionary with label and, to choose among several signals, bandwidth and frequency or frequency_offset. A later request replaces one that is still waiting.
    forget: a label, in the same forms. Its examples are deleted.
    pdus: bursts. One with a label in its metadata is stored under it. Any other, such as a Monitor's, is stored only if a teach request is waiting.

  Output:
    reports: dictionaries with action (waiting, stored, forgot or refused), label, examples, frequency, bandwidth, lookalike (the label that is hardest to tell from this one) and reason.

  Parameters:
    Library: the file to teach into. It is created if need be.
    Stream Input: No leaves only the message inputs.
    Sample Rate, Center Frequency: in hertz; 0 is unknown. With the rate known, an example is found at other rates too.
    Label: the name that the button teaches, such as the variable of a QT GUI Entry.
    Teach Button: the variable of a QT GUI Push Button. True teaches the first signal after the start.
    Head, Backbone, Runtime: those of the classifiers; used to find the lookalike.

file_format: 1
