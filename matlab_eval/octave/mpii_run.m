function mpii_run(root, first, last)
  % Run the cases first..last, each in its own folder, and leave result.mat in each as soon as it is done.
  for index = first:last
    folder = fullfile(root, 'cases', sprintf('%d', index));
    cd(folder);
    try
      result = run_entry_point();
    catch failure
      result = struct('error', failure.message);
    end
    fclose('all');
    cd(root);
    save('-v6', fullfile(folder, 'partial.mat'), '-struct', 'result');
    rename(fullfile(folder, 'partial.mat'), fullfile(folder, 'result.mat'));
  end
end

function result = run_entry_point()
  global mpii_originals mpii_calls
  mpii_calls = structfun(@(~) {}, mpii_originals, 'UniformOutput', false);
  if isfile('groups_v12.mat')
    evalc('evaluateAP(1)');
    result = table_row('genTableAP');
    result.precision = cellfun(@(call) double(call.outputs{1}), mpii_calls.getRPC, 'UniformOutput', false);
    result.recall = cellfun(@(call) double(call.outputs{2}), mpii_calls.getRPC, 'UniformOutput', false);
  else
    evalc('evaluatePCKh(1, false)');
    result = table_row('genTablePCK');
    result.distances = double(last_output('getDistPCKh'));
    result.curves = double(last_output('computePCK'));
    result.auc = double(last_output('area_under_curve'));
  end
end

function value = last_output(name)
  global mpii_calls
  value = mpii_calls.(name){end}.outputs{1};
end

function result = table_row(name)
  % Columns exist only as text with one decimal. Scaled by a power of two, they print with every bit.
  global mpii_originals mpii_calls
  result.values = double(mpii_calls.(name){end}.inputs{1});
  result.row = last_output(name);
  result.scale = 2 ^ 70;
  table = mpii_originals.(name);
  evalc('result.scaled_row = table(result.values * result.scale, ''method'');');
end
