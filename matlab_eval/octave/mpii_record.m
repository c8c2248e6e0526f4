function outputs = mpii_record(name, count, inputs)
  % Call the toolkit's own function, and note what went in and what came out.
  global mpii_originals mpii_calls
  outputs = cell(1, count);
  [outputs{:}] = mpii_originals.(name)(inputs{:});
  mpii_calls.(name){end + 1} = struct('inputs', {inputs}, 'outputs', {outputs});
end
